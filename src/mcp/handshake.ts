// Agrees on a protocol revision over a started link, without starting the server twice.
import {type ClientOptions, isJSONRPCResultResponse, ProtocolError, SdkErrorCode} from '@modelcontextprotocol/client'

import {CliError, findCliError, hasCode, messageOf} from '../errors.js'
import {METHOD_NOT_FOUND} from '../json/rpc.js'
import {asArray, asObject, type JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {LenientClient} from './lenient-client.js'
import type {Link} from './link.js'
import {capabilitiesOf, isModern, REVISIONS} from './revisions.js'

export interface Peer {
  hasRoots: boolean
  /** The server works, though it mishandled `server/discover`. */
  onBadProbe(reason: string): void
  onNotification(method: string, params: JsonObject): void
  /** Resolves to undefined for a method that mcpcli does not offer. */
  onRequest(method: string, params: JsonObject, id: unknown, signal: AbortSignal): Promise<JsonObject | undefined>
  onWarning(text: string): void
  /** The only revision to accept. */
  revision?: string
}

const UNSUPPORTED_REVISION = -32022
// A legacy server may fall silent on the probe, and then its refusal of `initialize` is the real news.
const DOUBTFUL_PROBE_MS = 2000
const SILENT_PROBE_MS = 5000

export async function handshake(link: Link, peer: Peer): Promise<LenientClient> {
  try {
    return await negotiate(link, peer)
  } catch (cause) {
    const hint = peer.revision ? 'Drop --protocol to let the two agree.' : 'Run again with -vv to see the messages.'
    throw (
      link.failure ??
      findCliError(cause) ??
      new CliError('PROTOCOL', `The handshake failed: ${messageOf(cause)}`, hint, {cause})
    )
  }
}

async function negotiate(link: Link, peer: Peer): Promise<LenientClient> {
  const {revision} = peer
  if (revision && isModern(revision)) return connect(link, peer, {versionNegotiation: {mode: {pin: revision}}})
  if (revision) return connect(link, peer, {supportedProtocolVersions: [revision]})
  return (link.hasPerRequestStream ? probeFirst : initializeFirst)(link, peer).catch((refusal: unknown) => {
    const older = olderRevisionIn(refusal)
    if (!older) throw refusal
    return negotiate(link, {...peer, revision: older})
  })
}

/** Some servers do not answer with the revision that they speak, but refuse ours and list theirs. */
function olderRevisionIn(refusal: unknown): string | undefined {
  const supported = refusal instanceof ProtocolError ? asArray(asObject(refusal.data).supported) : []
  const newest = REVISIONS.findLast((revision) => supported.includes(revision))
  return newest && !isModern(newest) ? newest : undefined
}

/** A legacy server may do anything with a method that it does not know, so no failure of the probe is final. */
async function probeFirst(link: Link, peer: Peer): Promise<LenientClient> {
  const probe = (timeoutMs: number): Promise<LenientClient> =>
    connect(link, peer, {versionNegotiation: {mode: 'auto', probe: {timeoutMs}}})
  return probe(SILENT_PROBE_MS).catch(async (failure: unknown) => {
    if (!mayBeCausedByProbe(failure)) throw failure
    try {
      const client = await connect(link, peer, {})
      peer.onBadProbe(findCliError(failure)?.message ?? `No answer came within ${SILENT_PROBE_MS / 1000} s.`)
      return client
    } catch (refusal) {
      const isRefusal = refusal instanceof ProtocolError || findCliError(refusal)?.facts.httpStatus === 400
      if (!isRefusal || olderRevisionIn(refusal)) throw refusal
      // It may be modern after all, and was only slow or unwell.
      return probe(FOREVER_MS)
    }
  })
}

function mayBeCausedByProbe(error: unknown): boolean {
  if (hasCode(error, SdkErrorCode.RequestTimeout)) return true
  const cause = hasCode(error, SdkErrorCode.EraNegotiationFailed) ? findCliError(error) : undefined
  return hasCode(cause, 'CONNECTION_LOST', 'HTTP_STATUS', 'PROTOCOL') && ![401, 429].includes(cause!.facts.httpStatus!)
}

/** On one shared stream, some legacy servers exit or hang on anything but `initialize`. */
async function initializeFirst(link: Link, peer: Peer): Promise<LenientClient> {
  try {
    return await connect(link, peer, {})
  } catch (refusal) {
    if (!(refusal instanceof ProtocolError) || olderRevisionIn(refusal)) throw refusal
    const isClear = refusal.code === UNSUPPORTED_REVISION
    const probe = {timeoutMs: isClear ? FOREVER_MS : DOUBTFUL_PROBE_MS}
    return connect(link, peer, {versionNegotiation: {mode: {pin: '2026-07-28'}, probe}}).catch((): never => {
      const details = refusal.data === undefined ? undefined : JSON.stringify(refusal.data)
      link.failure = new CliError(
        'PROTOCOL',
        `The server refused the handshake: ${refusal.message}`,
        'An old server may need --protocol 2024-11-05. To see the messages, run again with -vv.',
        {details, rpcCode: refusal.code},
      )
      throw link.failure
    })
  }
}

async function connect(link: Link, peer: Peer, options: ClientOptions): Promise<LenientClient> {
  const capabilities = {...capabilitiesOf(peer.revision), ...(peer.hasRoots && {roots: {}})}
  const logger = {warn: (text: unknown): void => peer.onWarning(String(text).replace('[mcp-sdk] ', ''))}
  const client = new LenientClient({...options, capabilities, logger})
  client.fallbackNotificationHandler = ({method, params = {}}): Promise<void> =>
    Promise.resolve(peer.onNotification(method, params))
  client.fallbackRequestHandler = async ({id, method, params = {}}, {mcpReq}): Promise<JsonObject> => {
    const result = await peer.onRequest(method, params, id, mcpReq.signal)
    if (!result) throw new ProtocolError(METHOD_NOT_FOUND, `mcpcli does not offer ${method}`)
    return result
  }

  // The SDK chains its handlers onto those of an earlier attempt.
  link.onmessage = link.onclose = undefined
  // The SDK builds its schema of a reply on first use. That is done now, while the server works on the first request.
  setImmediate(isJSONRPCResultResponse, {id: 0, jsonrpc: '2.0', result: {}})
  await client.connect(link, {timeout: FOREVER_MS})
  return client
}
