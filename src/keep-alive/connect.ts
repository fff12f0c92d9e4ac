// A caller's line to a keep-alive process. It ends when that process stops answering, so nobody waits for ever.
import {connect, type Socket} from 'node:net'

import {processStat} from '../files/process-stat.js'
import type {Address} from './address.js'
import {type CallerWire, Wire} from './wire.js'

/** How long the process may leave a ping unanswered. It is read again and again, so it can be cut short. */
export interface Patience {
  /** While it is computing, as on a very large result. */
  busyMs: number
  /** While it is doing nothing. */
  stillMs: number
}

export type Ending = 'closed' | 'silent'

export interface Line {
  ended: Promise<Ending>
  wire: CallerWire
}

const TICK_MS = 250

/** Undefined when nobody listens there. */
function tryConnect(path: string): Promise<Socket | undefined> {
  return new Promise((settle) => {
    const socket = connect(path, () => settle(socket)).once('error', () => settle(undefined))
  })
}

export async function isListening(path: string): Promise<boolean> {
  const socket = await tryConnect(path)
  socket?.destroy()
  return socket !== undefined
}

/** Resolves to a line once the process has proved itself. Until then, nothing of the caller's has been sent. */
export async function connectTo(address: Address, patience: Patience): Promise<Ending | Line> {
  const socket = await tryConnect(address.socket)
  if (!socket) return 'closed'
  const wire: CallerWire = new Wire(socket)
  const ended = watchSilence(wire, address.pid, patience)
  return new Promise((resolve) => {
    wire.onFrame = (frame): void => {
      if (frame.type === 'welcome' && frame.proof === address.proof) resolve({ended, wire})
      else socket.destroy()
    }
    void ended.then(resolve)
    wire.send({password: address.password, type: 'hello'})
  })
}

/** Counts ticks and reads no clock, so that the time for which the caller itself was suspended does not count. */
function watchSilence(wire: CallerWire, pid: number, patience: Patience): Promise<Ending> {
  let ending: Ending = 'closed'
  let [silentMs, stillMs] = [0, 0]
  let lastCpuTime: number | undefined
  const timer = setInterval(() => {
    silentMs += TICK_MS
    if (silentMs === 2 * TICK_MS) wire.send({type: 'ping'})
    const cpuTime = silentMs > 2 * TICK_MS ? processStat(pid)?.cpuTicks : undefined
    stillMs = lastCpuTime === undefined || cpuTime === lastCpuTime ? stillMs + TICK_MS : 0
    lastCpuTime = cpuTime
    if (stillMs < patience.stillMs && silentMs < patience.busyMs) return
    ending = 'silent'
    wire.socket.destroy()
  }, TICK_MS)
  wire.socket.on('data', () => (silentMs = stillMs = 0))
  return new Promise((resolve) =>
    wire.socket.on('close', () => {
      clearInterval(timer)
      resolve(ending)
    }),
  )
}
