// The servers that are being kept.
import type {Connection} from '../mcp/connection.js'
import {open, type Target} from '../servers/open.js'
import {FOREVER_MS} from '../limits.js'
import type {Context} from '../terminal/context.js'
import {differences, type Fingerprint, fingerprintOf} from './fingerprint.js'
import {type Connections, freshConnections, type Keeping, type Lease} from './keeping.js'

/** A row of `sessions list`. */
export interface KeptRow {
  /** How many commands are using it now. */
  active: number
  commands: number
  cwd?: string
  /** When it ends if nobody uses it. Absent while somebody does. */
  expiresAt?: string
  id: string
  /** Of the keep-alive process. */
  pid: number
  server: string
  startedAt: string
}

export interface PoolOptions {
  /** How a server differs from its copies in other keep-alive processes. */
  compareElsewhere(fingerprint: Fingerprint): Promise<string[][]>
  onRemove(): void
  traits: Fingerprint
}

interface Kept {
  connection: Connection
  fingerprint: Fingerprint
  idleUntil: number
  key: string
  row: KeptRow
  timer?: NodeJS.Timeout
}

const MOST_NAMED_DIFFERENCES = 5

export class Pool implements Connections {
  readonly #closing = new Set<Promise<void>>()
  readonly #kept = new Map<string, Kept>()

  constructor(private readonly options: PoolOptions) {}

  get isEmpty(): boolean {
    return this.#kept.size === 0 && this.#closing.size === 0
  }

  async acquire(target: Target, context: Context, keeping: Keeping): Promise<Lease> {
    const keepSeconds = keeping.seconds
    if (keepSeconds === 0) return freshConnections.acquire(target, context, keeping)
    const fingerprint = {...fingerprintOf(target), ...this.options.traits}
    const key = JSON.stringify(fingerprint)
    const found = this.#kept.get(key)
    const cause = found?.connection.failure
    if (cause) void this.#remove(found)

    // No await comes before this, so calls that race find each other's server.
    const kept = this.#kept.get(key) ?? this.#add(key, fingerprint, target, context)
    kept.row.active++
    kept.row.commands++
    clearTimeout(kept.timer)

    if (cause && found.connection.hasOpened)
      context.stderr.warn(`The kept server is started again, and its state is gone. ${cause.message}`)
    else if (!found) await this.#explainSecondCopy(kept, context)
    return {connection: kept.connection, release: (discard) => this.#release(kept, keepSeconds, discard)}
  }

  compare(fingerprint: Fingerprint): string[][] {
    const all = this.#living().map((kept) => differences(kept.fingerprint, fingerprint) ?? [])
    return all.filter(({length}) => length > 0)
  }

  list(): KeptRow[] {
    return this.#living().map(({idleUntil, row}) => ({
      ...row,
      ...(row.active === 0 && {expiresAt: new Date(idleUntil).toISOString()}),
    }))
  }

  /** Ends these, or all. Resolves to the ids of those that were running. */
  async stop(ids?: string[]): Promise<string[]> {
    const chosen = [...this.#kept.values()].filter(({row}) => ids?.includes(row.id) ?? true)
    const running = chosen.filter(({connection}) => !connection.failure).map(({row}) => row.id)
    await Promise.all([...chosen.map((kept) => this.#remove(kept)), ...this.#closing])
    return running
  }

  #add(key: string, fingerprint: Fingerprint, target: Target, {stderr}: Context): Kept {
    const id = Math.random().toString(36).slice(2, 8).padEnd(6, '0')
    const {entry, name} = target.server
    const row = {
      id,
      server: stderr.secrets.mask(name),
      cwd: entry.cwd,
      pid: process.pid,
      startedAt: new Date().toISOString(),
      commands: 0,
      active: 0,
    }
    const kept = {connection: open(target), fingerprint, idleUntil: 0, key, row}
    this.#kept.set(key, kept)
    return kept
  }

  async #explainSecondCopy({fingerprint, row}: Kept, {stderr}: Context): Promise<void> {
    const copies = [...this.compare(fingerprint), ...(await this.options.compareElsewhere(fingerprint))]
    const [nearest] = copies.sort((a, b) => a.length - b.length)
    if (!nearest) return
    const named =
      nearest.slice(0, MOST_NAMED_DIFFERENCES).join(', ') + (nearest.length > MOST_NAMED_DIFFERENCES ? ' and more' : '')
    stderr.warn(
      `A second copy of ${row.server} is started, with blank state. It differs from the kept one in ${named}.`,
    )
  }

  #living(): Kept[] {
    return [...this.#kept.values()].filter(({connection}) => !connection.failure)
  }

  async #release(kept: Kept, keepSeconds: number, discard = false): Promise<void> {
    // A short wish does not cut an earlier, longer one.
    kept.idleUntil = Math.max(kept.idleUntil, Date.now() + Math.min(keepSeconds * 1000, FOREVER_MS))
    const isIdle = --kept.row.active === 0
    if (discard || (isIdle && !kept.connection.hasOpened)) return this.#remove(kept)
    if (isIdle && this.#kept.get(kept.key) === kept)
      kept.timer = setTimeout(() => void this.#remove(kept), kept.idleUntil - Date.now())
  }

  async #remove(kept: Kept): Promise<void> {
    clearTimeout(kept.timer)
    if (this.#kept.get(kept.key) === kept) this.#kept.delete(kept.key)
    const closing = kept.connection.close()
    this.#closing.add(closing)
    await closing
    this.#closing.delete(closing)
    this.options.onRemove()
  }
}
