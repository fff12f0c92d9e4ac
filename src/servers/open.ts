// Makes the connection to a resolved server.
import {Connection, type Target} from '../mcp/connection.js'

export type {Target}

/** Nothing is started until the connection is first used. */
export function open(target: Target): Connection {
  return new Connection(target)
}
