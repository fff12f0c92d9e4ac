// Where a command gets its connection: a fresh one, or one that outlives the command.
import type {Connection} from '../mcp/connection.js'
import {open, type Target} from '../servers/open.js'
import type {Context} from '../terminal/context.js'

/** What a command's flags, variables and entry ask for. */
export interface Keeping {
  /** How long the server stays once it is idle. 0 keeps nothing. */
  seconds: number
}

export interface Lease {
  connection: Connection
  /** `discard` ends a connection that would otherwise be kept. */
  release(discard?: boolean): Promise<void>
}

export interface Connections {
  acquire(target: Target, context: Context, keeping: Keeping): Promise<Lease>
}

export const freshConnections: Connections = {
  acquire(target) {
    const connection = open(target)
    return Promise.resolve({connection, release: () => connection.close()})
  },
}
