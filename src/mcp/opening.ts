// Finds the transport that a server speaks: the remembered one, or else each that claims it in turn.
import type {CliError} from '../errors.js'
import type {Transport} from '../plugin-api.js'
import type {BridgedClient, Era, HandshakeOptions} from './handshake.js'
import {mayHaveChanged, wantsLoginOrWait} from './remedies.js'
import type {TransportName} from './transport-errors.js'

export interface TransportChoice extends TransportName {
  /** The transport is not yet started. */
  create(): Promise<Transport>
}

/** What was learnt of a server before. It is only a hint. */
export interface EraMemory {
  forget(): void
  recall(): Promise<Era | undefined>
  remember(era: Era): Promise<void>
}

/** How a connection reaches its server. */
export interface Endpoint {
  bridged?: BridgedClient
  eras?: EraMemory
  /** Whether someone has logged in or out since the last request. */
  hasLoginChanged?(): Promise<boolean>
  isRemote: boolean
  /** The only revision to accept. */
  protocol?: string
  /** Absolute folders. */
  roots: string[]
  /** Best first. */
  transports: TransportChoice[]
}

/** How one attempt differs from a first contact. */
export type Manner = Pick<HandshakeOptions, 'isLastResort' | 'prior'>

export type Attempt<T> = (choice: TransportChoice, how: Manner) => Promise<T>

export async function openFirstThatWorks<T>({eras, protocol, transports}: Endpoint, attempt: Attempt<T>): Promise<T> {
  const prior = protocol ? undefined : await eras?.recall()
  const remembered = prior && transports.find(({name}) => name === prior.transport)
  if (remembered)
    try {
      return await attempt(remembered, {prior})
    } catch (error) {
      if (!mayHaveChanged(error as CliError)) throw error
      eras!.forget()
    }

  let first: CliError | undefined
  for (const choice of transports) {
    try {
      return await attempt(choice, {})
    } catch (thrown) {
      const error = thrown as CliError
      if (wantsLoginOrWait(error)) throw error
      const also = `Through ${choice.name}: ${error.message}`
      const details = [first?.facts.details, also].filter(Boolean).join('\n')
      first = first?.with({details, isTransient: error.facts.isTransient}) ?? error
      if (!error.facts.tryNext) break
    }
  }

  // No other transport works, so its 404 or 405 may have been about the revision after all.
  if (protocol || !first!.facts.tryNext || first!.facts.httpStatus === 400) throw first!
  return attempt(transports[0]!, {isLastResort: true}).catch(() => Promise.reject(first!))
}
