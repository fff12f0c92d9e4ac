// A keep-alive process's socket, and the address that leads callers to it.
import {randomUUID} from 'node:crypto'
import {once} from 'node:events'
import {rmSync} from 'node:fs'
import {createServer, type Server, type Socket} from 'node:net'
import {join} from 'node:path'

import {IS_WINDOWS} from '../environment.js'
import {lockFile} from '../files/lock.js'
import {type Address, addressPath, addressPaths, readRecord, socketPath, writeRecord} from './address.js'
import {connectTo} from './connect.js'
import {newId} from './kept.js'
import type {Traits} from './traits.js'
import {type KeeperWire, Wire} from './wire.js'

const PATIENCE = {busyMs: 250, silentMs: 250}
const MOST_SHORTCUTS = 200
/** Far more than it takes to parse, check and print a message, even on a loaded machine. */
const BUSY_MS_PER_MB = 1000

export class Listener {
  readonly address: Address
  readonly #server: Server = createServer((socket) => this.#greet(socket))

  constructor(
    private readonly folder: string,
    traits: Traits,
    private readonly onCaller: (wire: KeeperWire) => void,
  ) {
    const id = newId()
    const socket = socketPath(folder, id)
    const path = addressPath(folder, traits)
    this.address = {id, password: randomUUID(), path, pid: process.pid, proof: randomUUID(), shortcuts: [], socket}
  }

  addShortcuts(shortcuts: string[]): void {
    const known = this.address.shortcuts
    if (shortcuts.every((shortcut) => known.includes(shortcut))) return
    this.address.shortcuts = [...new Set([...shortcuts, ...known])].slice(0, MOST_SHORTCUTS)
    this.#updateAddress()
  }

  /** Tells callers that silence for a while means work on a message of this length, and no hang. */
  announceWork(length: number): void {
    this.address.busyUntil = Math.max(this.address.busyUntil ?? 0, Date.now() + (length / 1e6) * BUSY_MS_PER_MB)
    this.#updateAddress()
  }

  close(): void {
    if (this.#hasAddress()) rmSync(this.address.path, {force: true})
    this.#server.close()
  }

  /** Resolves to false when another process serves the same callers. Under a lock, so that of several one stays. */
  async listen(signal: AbortSignal): Promise<boolean> {
    const lock = await lockFile(join(this.folder, 'start'), signal)
    try {
      await Promise.all(addressPaths(this.folder).map(removeIfDead))
      if (readRecord(this.address.path)) return false
      await once(this.#server.listen(this.address.socket), 'listening')
      writeRecord(this.address.path, this.address)
      return true
    } finally {
      lock.release()
    }
  }

  #greet(socket: Socket): void {
    const wire: KeeperWire = new Wire(socket)
    const {password, proof} = this.address
    wire.onFrame = (frame): void => {
      const isWelcome = frame.type === 'hello' && frame.password === password && this.#server.listening
      if (!isWelcome) return void socket.destroy()
      this.onCaller(wire)
      wire.send({proof, type: 'welcome'})
    }
  }

  /** False once a successor has written its own there, after this one's socket was deleted. */
  #hasAddress(): boolean {
    return readRecord<Address>(this.address.path)?.id === this.address.id
  }

  #updateAddress(): void {
    try {
      if (this.#hasAddress()) writeRecord(this.address.path, this.address)
    } catch {
      // Callers manage with what the address said before.
    }
  }
}

async function removeIfDead(path: string): Promise<void> {
  const address = readRecord<Address>(path)
  const line = address ? await connectTo(address, PATIENCE) : 'closed'
  if (typeof line !== 'string') line.wire.socket.destroy()
  if (line !== 'closed') return
  rmSync(path, {force: true})
  if (address && !IS_WINDOWS) rmSync(address.socket, {force: true})
}
