// One copy of a server that is being kept: who needs it, and until when.
import {randomBytes} from 'node:crypto'

import {FOREVER_MS} from '../limits.js'
import type {Connection} from '../mcp/connection.js'
import type {ServerEntry} from '../plugin-api.js'
import type {Target} from '../servers/open.js'
import type {Server} from '../servers/server.js'
import {type Fingerprint, programFiles} from './fingerprint.js'
import {withImports} from './imports.js'
import type {KeptServer} from './keeping.js'
import type {Label, Mark} from './marks.js'
import {versionOf} from './traits.js'

/** A row of `sessions list`. */
export interface KeptRow extends Label {
  /** How many commands are using it now. */
  active: number
  commands: number
  /** When it ends if nobody uses it. Absent while somebody does. */
  expiresAt?: string
  /** The keep-alive process's. */
  pid: number
  startedAt: string
}

export class Kept implements KeptServer {
  active = 0
  commands = 0
  readonly connection: Connection
  readonly id: string
  readonly key: string
  /** Resolves when the copies that it replaces have ended, and so have freed their ports. */
  ready: Promise<void> = Promise.resolve()
  readonly #files: string[]
  readonly #holds = new Map<string, number>()
  #idleUntil = 0
  readonly #startedAt = new Date().toISOString()
  #timer?: NodeJS.Timeout
  readonly #version: string

  constructor(
    public target: Target,
    readonly fingerprint: Fingerprint,
    readonly mark: Mark,
    private readonly pool: {onExpiry(kept: Kept): void; open(target: Target): Connection},
  ) {
    this.id = mark.id
    this.key = JSON.stringify(fingerprint)
    this.#files = withImports(programFiles(target.server.entry))
    this.#version = this.#files.map(versionOf).join()
    this.connection = pool.open({...target, server: this.#forEveryCaller(target.server)})
  }

  get isHeld(): boolean {
    return [...this.#holds.values()].some((until) => until > Date.now())
  }

  get isOutdated(): boolean {
    return this.#files.map(versionOf).join() !== this.#version
  }

  /** Whether anybody has asked for its state, and not only for a task of it. */
  get isWanted(): boolean {
    return this.#idleUntil > 0
  }

  get row(): KeptRow {
    const {ending, path, socket, ...label} = this.mark
    const expiry = this.active === 0 && {expiresAt: new Date(this.#endsAt).toISOString()}
    return {
      ...label,
      pid: process.pid,
      startedAt: this.#startedAt,
      commands: this.commands,
      active: this.active,
      ...expiry,
    }
  }

  get #endsAt(): number {
    return [...this.#holds.values()].reduce((latest, until) => Math.max(latest, until), this.#idleUntil)
  }

  enter(): void {
    this.active++
    this.commands++
    this.stopClock()
  }

  hold(name: string, seconds: number): void {
    if (seconds > 0) this.#holds.set(name, fromNow(seconds))
    else this.#holds.delete(name)
    this.#startClock()
  }

  leave(idleSeconds: number): void {
    this.active--
    // A short --keep-alive does not cut an earlier, longer one.
    if (idleSeconds > 0) this.#idleUntil = Math.max(this.#idleUntil, fromNow(idleSeconds))
    this.#startClock()
  }

  stopClock(): void {
    clearTimeout(this.#timer)
  }

  /** The first caller may soon be gone, and its read-only mode is its own, even if the server is mcpcli too. */
  #forEveryCaller(server: Server): Server {
    const {MCPCLI_READ_ONLY, ...env} = server.entry.env ?? {}
    const isInherited = MCPCLI_READ_ONLY !== server.identity?.env?.MCPCLI_READ_ONLY
    const entry: ServerEntry = {...server.entry, ...(isInherited && {env})}
    // A secret from a command may have been replaced since the first caller's run of it.
    if (entry.oauth) Object.defineProperty(entry, 'oauth', {get: () => this.target.server.entry.oauth})
    const canRefresh = server.refreshHeaders ?? Object.keys(headersFromCommands(server)).length > 0
    const refreshHeaders = async (): Promise<Record<string, string>> =>
      this.target.server.refreshHeaders?.() ?? headersFromCommands(this.target.server)
    return {...server, entry, refreshHeaders: canRefresh ? refreshHeaders : undefined}
  }

  #startClock(): void {
    this.stopClock()
    // The process is kept up by its socket.
    if (this.active === 0)
      this.#timer = setTimeout(() => this.pool.onExpiry(this), Math.max(0, this.#endsAt - Date.now())).unref()
  }
}

export function newId(): string {
  return randomBytes(4).toString('hex')
}

function headersFromCommands({entry, identity = entry}: Server): Record<string, string> {
  return Object.fromEntries(
    Object.entries(entry.headers ?? {}).filter(([name, value]) => identity.headers?.[name] !== value),
  )
}

function fromNow(seconds: number): number {
  return Date.now() + Math.min(seconds * 1000, FOREVER_MS)
}
