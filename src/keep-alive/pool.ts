// The servers that one keep-alive process keeps.
import {CliError} from '../errors.js'
import type {Connection} from '../mcp/connection.js'
import type {Target} from '../servers/open.js'
import type {Context} from '../terminal/context.js'
import {differences, type Fingerprint, fingerprintOf, isSameServer} from './fingerprint.js'
import {type Connections, freshConnections, isKept, type Keeping, type Lease} from './keeping.js'
import {Kept, type KeptRow, newId} from './kept.js'
import {explainLoss, markPath, rearm, removeMark, writeMark} from './marks.js'
import type {Traits} from './traits.js'

export interface PoolOptions {
  folder: string
  /** `makeWay` in each of the other keep-alive processes. */
  makeWayElsewhere(fingerprint: Fingerprint): Promise<string[][]>
  onRemove(): void
  open: (target: Target) => Connection
  socket: string
  traits: Traits
}

const MOST_NAMED_DIFFERENCES = 5
const WAS_EDITED = 'Its program has changed.'
const WAS_IDLE = 'Its idle time had run out.'

export class Pool implements Connections {
  readonly #closing = new Map<Kept, Promise<void>>()
  readonly #kept = new Set<Kept>()

  constructor(private readonly options: PoolOptions) {}

  get isEmpty(): boolean {
    return this.#kept.size === 0 && this.#closing.size === 0
  }

  async acquire(target: Target, context: Context, keeping: Keeping): Promise<Lease> {
    if (!isKept(keeping)) return freshConnections.acquire(target, context, keeping)
    const fingerprint = {...fingerprintOf(target, context.cwd, keeping.session), ...this.options.traits}
    const key = JSON.stringify(fingerprint)
    // No await comes before the server is added, so calls that race find each other's.
    const found = this.#living().find((kept) => kept.key === key && !kept.isOutdated)
    const kept = found ?? this.#add(target, fingerprint, keeping, context)
    kept.target = target
    const lease = this.#lend(kept, keeping.seconds)
    if (found) rearm(kept.mark)
    else kept.ready = this.#prepare(kept, context)
    await kept.ready
    return lease
  }

  acquireById(id: string): Lease | undefined {
    const kept = this.#living().find((other) => other.id === id)
    return kept && this.#lend(kept, 0)
  }

  list(): KeptRow[] {
    return this.#living().map(({row}) => row)
  }

  /** Ends the dead and the outdated copies of a server that is about to start. Resolves to how each other one differs. */
  async makeWay(fingerprint: Fingerprint): Promise<string[][]> {
    const isCopy = (kept: Kept): boolean => isSameServer(kept.fingerprint, fingerprint)
    for (const kept of [...this.#kept].filter(isCopy)) {
      if (kept.connection.failure) void this.#remove(kept, kept.connection.failure.message)
      else if (kept.active === 0 && !kept.isHeld && kept.isOutdated) void this.#remove(kept, WAS_EDITED)
    }
    await Promise.all([...this.#closing].flatMap(([kept, closing]) => (isCopy(kept) ? closing : [])))
    return this.#living()
      .filter(isCopy)
      .map((kept) => {
        const differing = differences(kept.fingerprint, fingerprint)
        return differing && kept.isOutdated ? [...differing, 'the script file'] : (differing ?? [])
      })
      .filter(({length}) => length > 0)
  }

  /** Ends these, or all. With an `ending`, the next command for each is told of it. */
  async stop(ids?: string[], ending?: string): Promise<void> {
    for (const kept of [...this.#kept]) if (ids?.includes(kept.id) ?? true) void this.#remove(kept, ending)
    await Promise.all(this.#closing.values())
  }

  #add(target: Target, fingerprint: Fingerprint, {session}: Keeping, {cwd, secrets}: Context): Kept {
    const {folder, open, socket} = this.options
    const {server} = target
    const id = newId()
    const label = {id, server: secrets.mask(server.name), session, config: server.configPath, cwd: server.entry.cwd}
    const mark = {...label, startedIn: cwd, path: markPath(folder, server, id), socket}
    const onExpiry = (kept: Kept): void => void this.#remove(kept, kept.connection.failure?.message ?? WAS_IDLE)
    const kept = new Kept(target, fingerprint, mark, {onExpiry, open})
    this.#kept.add(kept)
    writeMark(mark)
    return kept
  }

  #lend(kept: Kept, idleSeconds: number): Lease {
    let isReleased = false
    const release = async (discard = false): Promise<void> => {
      if (isReleased) return
      const {failure, hasOpened} = kept.connection
      if (discard && hasOpened && !failure && (kept.active > 1 || kept.isHeld)) throw inUse(kept)
      isReleased = true
      kept.leave(idleSeconds)
      const isUseless = kept.active === 0 && (!hasOpened || this.#isReplaced(kept))
      if (isUseless || (discard && (failure || kept.active === 0))) await this.#remove(kept)
    }
    kept.enter()
    return {connection: kept.connection, kept, release}
  }

  /** An edit while it was in use has had a new copy started, and only a task could still reach this one. */
  #isReplaced(kept: Kept): boolean {
    return !kept.isHeld && this.#living().some((other) => other !== kept && other.key === kept.key) && kept.isOutdated
  }

  #living(): Kept[] {
    return [...this.#kept].filter(({connection}) => !connection.failure)
  }

  /** Clears the way for a new copy, and says why its state is blank if the caller may expect otherwise. */
  async #prepare({fingerprint, mark, target}: Kept, context: Context): Promise<void> {
    const copies = await Promise.all([this.makeWay(fingerprint), this.options.makeWayElsewhere(fingerprint)])
    if (await explainLoss(target.server, mark.session, context)) return
    const [nearest] = copies.flat().sort((a, b) => a.length - b.length)
    if (!nearest) return
    const more = nearest.length > MOST_NAMED_DIFFERENCES ? ' and more' : ''
    const named = nearest.slice(0, MOST_NAMED_DIFFERENCES).join(', ') + more
    context.warn(
      `A second copy of ${mark.server} is started, with blank state. It differs from the kept one in ${named}.`,
    )
  }

  async #remove(kept: Kept, ending?: string): Promise<void> {
    kept.stopClock()
    if (!this.#kept.delete(kept)) return this.#closing.get(kept)
    const hadState = kept.connection.hasOpened && (kept.isWanted || kept.active > 0)
    if (ending && hadState) writeMark({...kept.mark, ending})
    else removeMark(kept.mark)
    const closing = kept.connection.close()
    this.#closing.set(kept, closing)
    await closing
    this.#closing.delete(kept)
    this.options.onRemove()
  }
}

function inUse({active, id, mark}: Kept): CliError {
  const message = `${mark.server} was left running, because ${active > 1 ? 'another command' : 'a task'} is using it.`
  return new CliError('START_FAILED', message, `Try again later, or end it for everyone: mcpcli sessions stop ${id}`)
}
