// A caller's line to a keep-alive process. It ends when that process stops answering, so nobody waits for ever.
import {connect, type Socket} from 'node:net'

import {processStat} from '../files/process-stat.js'
import {type Address, readRecord} from './address.js'
import {type CallerWire, Wire} from './wire.js'

/** How long the process may leave a ping unanswered. It is read again and again, so it can be cut short. */
export interface Patience {
  /** While it is working on a large message, as its address says. */
  busyMs: number
  /** At any other time, whether it is stopped or caught in a loop. */
  silentMs: number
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
  const ended = watchSilence(wire, address, patience)
  return new Promise((resolve) => {
    wire.onFrame = (frame): void => {
      // A process that was busy answers the greeting and a ping together.
      if (frame.type === 'pong') return
      if (frame.type === 'welcome' && frame.proof === address.proof) resolve({ended, wire})
      else socket.destroy()
    }
    void ended.then(resolve)
    wire.send({password: address.password, type: 'hello'})
  })
}

/** Counts ticks and reads no clock, so that the time for which the caller itself was suspended does not count. */
function watchSilence(wire: CallerWire, {path, pid}: Address, patience: Patience): Promise<Ending> {
  let ending: Ending = 'closed'
  let [silentMs, unexplainedMs] = [0, 0]
  let cpuTicks: number | undefined
  const isBusy = (): boolean => {
    const before = cpuTicks
    cpuTicks = processStat(pid)?.cpuTicks
    // Only Linux tells whether it is really computing.
    const isStill = cpuTicks !== undefined && cpuTicks === (before ?? cpuTicks)
    return !isStill && Date.now() < (readRecord<Address>(path)?.busyUntil ?? 0)
  }
  const timer = setInterval(() => {
    silentMs += TICK_MS
    if (silentMs === 2 * TICK_MS) wire.send({type: 'ping'})
    unexplainedMs = silentMs > 2 * TICK_MS && isBusy() ? 0 : unexplainedMs + TICK_MS
    if (unexplainedMs < patience.silentMs && silentMs < patience.busyMs) return
    ending = 'silent'
    wire.socket.destroy()
  }, TICK_MS)
  wire.socket.on('data', () => {
    silentMs = unexplainedMs = 0
    cpuTicks = undefined
  })
  return new Promise((resolve) =>
    wire.socket.on('close', () => {
      clearInterval(timer)
      resolve(ending)
    }),
  )
}
