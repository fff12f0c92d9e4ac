// The sockets to one origin. Node's own pool cannot open one ahead of need, nor choose one by how long it has been idle.
import type {Agent} from 'node:http'
import type {Socket} from 'node:net'

import {FRESH_SOCKET_MS} from '../limits.js'
import {Turns} from './turns.js'

/** One socket, behind an agent of its own. */
export interface Lane {
  agent: Agent
  /** When it was opened, or last finished a request. */
  idleSince: number
  /** Whether it has finished a request. */
  isUsed?: boolean
  /** Undefined until a proxy's agent has opened it. */
  socket?: Socket
}

/**
 * `once`: a request that must not be lost to a socket that the server is just closing.
 * `stream`: one that holds its socket for long, and so does not take the socket that the other requests reuse.
 */
export type Purpose = 'once' | 'repeatable' | 'stream'

interface Waiter {
  purpose: Purpose
  reject(error: unknown): void
  resolve(lane: Lane): void
}

// A server that serves one socket at a time is held up by one that never sends a request.
const UNUSED_MS = 5000

export class Pool {
  /** Whether a socket takes a second request, once that is known. Some servers close it without saying so. */
  reusesSockets?: boolean
  readonly turns = new Turns(() => this.#closeIdle(() => true))
  #opening = 0
  /** Never used, the oldest first: the order in which the server accepted them. */
  readonly #spare: Lane[] = []
  /** Used before, the most recent last. */
  readonly #used: Lane[] = []
  #waiting: Waiter[] = []

  constructor(private readonly open: () => Promise<Lane>) {}

  /** Closes the sockets that have long been idle, since one of them has turned out dead. */
  dropStale(): void {
    this.#closeIdle((lane) => !isFresh(lane))
  }

  /** Opens sockets until this many are free, or on their way. */
  fill(count: number): void {
    this.#prune()
    while (this.#opening + this.#spare.length + this.#used.length < count + this.#waiting.length) this.#add()
  }

  release(lane: Lane): void {
    lane.idleSince = Date.now()
    if (lane.isUsed && (this.reusesSockets === false || this.turns.mustYield())) lane.socket?.destroy()
    else this.#used.push(lane)
    this.#serve()
  }

  /** With none free, a new socket races against those that are about to finish their request. */
  take(purpose: Purpose): Promise<Lane> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({purpose, reject, resolve})
      this.#serve()
    })
  }

  /** A socket that is free now, unless others are waiting for one. */
  takeFree(purpose: Purpose): Lane | undefined {
    if (this.#waiting.length > 0) return undefined
    this.#prune()
    return this.#pick(purpose)
  }

  #add(): void {
    this.#opening++
    this.open().then(
      (lane) => {
        this.#opening--
        this.#spare.push(lane)
        const unused = setTimeout(() => this.#spare.includes(lane) && lane.socket?.destroy(), UNUSED_MS).unref()
        lane.socket?.once('close', () => clearTimeout(unused))
        this.#serve()
      },
      (error: unknown) => {
        for (const waiter of this.#waiting.splice(--this.#opening)) waiter.reject(error)
      },
    )
  }

  #closeIdle(isUnwanted: (lane: Lane) => boolean): void {
    for (const lane of [...this.#spare, ...this.#used]) if (isUnwanted(lane)) lane.socket?.destroy()
  }

  #pick(purpose: Purpose): Lane | undefined {
    const [spare, used] = [this.#spare, this.#used]
    if (purpose === 'stream') return spare.pop() ?? (used.length > 1 ? used.shift() : undefined)
    if (purpose === 'repeatable') return used.pop() ?? spare.shift()
    if (used.length > 0 && isFresh(used.at(-1)!)) return used.pop()
    for (let lane; (lane = spare.shift());) {
      if (isFresh(lane)) return lane
      lane.socket?.destroy()
    }
    return undefined
  }

  #prune(): void {
    for (const lanes of [this.#spare, this.#used])
      for (let index = lanes.length - 1; index >= 0; index--) {
        const {socket} = lanes[index]!
        // Bytes that no request asked for are a server's goodbye, such as a 408.
        if (!socket || (socket.writable && socket.readableLength === 0)) continue
        socket.destroy()
        lanes.splice(index, 1)
      }
  }

  #serve(): void {
    if (this.#waiting.length === 0) return
    this.#prune()
    this.#waiting = this.#waiting.filter((waiter) => {
      const lane = this.#pick(waiter.purpose)
      if (lane) waiter.resolve(lane)
      return !lane
    })
    while (this.#opening < this.#waiting.length) this.#add()
  }
}

export function isFresh({idleSince}: Lane): boolean {
  return Date.now() - idleSince < FRESH_SOCKET_MS
}
