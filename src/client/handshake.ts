// Agrees on a protocol revision over a started link, without starting the server twice.
import {type ClientOptions, isJSONRPCResultResponse, ProtocolError} from '@modelcontextprotocol/client'

import {CliError, findCliError, messageOf} from '../errors.js'
import {METHOD_NOT_FOUND} from '../json/rpc.js'
import type {JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {LenientClient} from './lenient-client.js'
import type {Link} from './link.js'
import {isModern} from './revisions.js'

export interface Peer {
  hasRoots: boolean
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
  if (link.hasPerRequestStream) return connect(link, peer, {versionNegotiation: {mode: 'auto'}})

  // On one shared stream, some legacy servers exit or hang on anything but `initialize`.
  try {
    return await connect(link, peer, {})
  } catch (refusal) {
    if (!(refusal instanceof ProtocolError)) throw refusal
    const isClear = refusal.code === UNSUPPORTED_REVISION
    const probe = {timeoutMs: isClear ? FOREVER_MS : DOUBTFUL_PROBE_MS}
    return connect(link, peer, {versionNegotiation: {mode: {pin: '2026-07-28'}, probe}}).catch((): never => {
      const details = refusal.data === undefined ? undefined : JSON.stringify(refusal.data)
      link.failure = new CliError(
        'PROTOCOL',
        `The server refused the handshake: ${refusal.message}`,
        'Run again with -vv to see the messages.',
        {details, rpcCode: refusal.code},
      )
      throw link.failure
    })
  }
}

async function connect(link: Link, peer: Peer, options: ClientOptions): Promise<LenientClient> {
  const capabilities = {
    elicitation: {form: {}, url: {}},
    extensions: {'io.modelcontextprotocol/tasks': {}},
    ...(peer.hasRoots && {roots: {}}),
  }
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
