// Where a command gets its connection: a fresh one, or one that outlives the command.
import type {Connection} from '../mcp/connection.js'
import {open, type Target} from '../servers/open.js'
import type {Context} from '../terminal/context.js'
import {isPrivate, runtimeFolder} from './address.js'
import {forgoRewind} from './rewind.js'

/** What a command's flags, variables and entry ask for. */
export interface Keeping {
  /** Left out when a flag or a variable asks. With `task` the server is kept even for 0 seconds, so that it can be held. */
  askedBy?: 'entry' | 'nobody' | 'task'
  /** How long the server stays once it is idle. */
  seconds: number
  session?: string
}

export interface Lease {
  connection: Connection
  /** Set when the connection outlives the command. */
  kept?: KeptServer
  /**
   * `discard` ends a connection that would otherwise be kept. That is refused, and the lease stays good, while another
   * command or a hold needs the server.
   */
  release(discard?: boolean): Promise<void>
}

export interface KeptServer {
  /** Keeps the server, idle or edited, for this long from now. A later hold of that name replaces it, and 0 ends it. */
  hold(name: string, seconds: number): void
  /** What `sessions list` shows, and `acquireKept` takes. */
  readonly id: string
  /** As its latest caller resolved it. */
  readonly target: Target
}

export interface Connections {
  acquire(target: Target, context: Context, keeping: Keeping): Promise<Lease>
  /** Undefined when this process does not keep that server. */
  acquireById?(id: string): Lease | undefined
}

/** A fresh server on purpose, so nothing is said of a kept one. */
export const FRESH: Keeping = {seconds: 0}

export function isKept({askedBy, seconds}: Keeping): boolean {
  return seconds > 0 || askedBy === 'task'
}

export const freshConnections: Connections = {
  async acquire(target, context, keeping) {
    forgoRewind(context.caller)
    if (keeping.askedBy === 'nobody' && isPrivate(runtimeFolder(context.env)))
      await (await import('./marks.js')).explainFreshCopy(target.server, context)
    const connection = open(target)
    return {connection, release: () => connection.close()}
  },
}
