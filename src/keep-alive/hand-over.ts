// Moves a command to a keep-alive process, where it starts again from its words.
import type {Context} from '../terminal/context.js'
import type {Address} from './address.js'
import type {Connections, Lease} from './keeping.js'

/** Thrown by a command that has sent nothing and printed no result yet. `withHandOver` catches it. */
export class HandOver extends Error {
  /** With no address, it goes to the process that serves this caller, which is started if need be. */
  constructor(readonly address?: Address) {
    super('The command must run in the keep-alive process.')
  }
}

/** Settles like `work`, a command with these words, in whichever process that comes to run. */
export async function withHandOver<T>(work: Promise<T>, context: Context, argv: string[]): Promise<T | number> {
  try {
    return await work
  } catch (error) {
    if (!(error instanceof HandOver)) throw error
    return (await import('./run-in-keeper.js')).runInKeeper(context, argv, error.address)
  }
}

/** A lease on the kept server with this id, from any folder. Undefined when it has ended. May throw a HandOver. */
export async function acquireKept(
  id: string,
  {connections, context}: {connections?: Connections; context: Context},
): Promise<Lease | undefined> {
  const lease = connections?.acquireById?.(id)
  if (lease) return lease
  const address = await (await import('./queries.js')).findKeeperOf(id, context.env)
  if (address) throw new HandOver(address)
  return undefined
}
