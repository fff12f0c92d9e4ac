// Where a command gets its connection: a fresh one, or one that outlives the command.
import type {Context} from '../terminal/context.js'
import {Connection, type Target} from './connection.js'

export interface Lease {
  connection: Connection
  /** `discard` ends a connection that would otherwise be kept. */
  release(discard?: boolean): Promise<void>
}

export interface Connections {
  acquire(target: Target, context: Context, keepSeconds: number): Promise<Lease>
}

export const freshConnections: Connections = {
  acquire(target) {
    const connection = new Connection(target)
    return Promise.resolve({connection, release: () => connection.close()})
  },
}
