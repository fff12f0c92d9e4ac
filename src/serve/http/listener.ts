// Serves Streamable HTTP on a port, to clients of both eras at one endpoint.
import {lookup} from 'node:dns/promises'
import {once} from 'node:events'
import {createServer, type Server} from 'node:http'
import {type AddressInfo, isIPv6} from 'node:net'

import {CliError, hasCode, messageOf, usageError} from '../../errors.js'
import {isLoopback} from '../../http/loopback.js'
import {ByteCollector} from '../../json/framing.js'
import {isModernRequest} from '../../json/rpc.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../../limits.js'
import {isModern} from '../../mcp/revisions.js'
import {settlesWithin} from '../../waiting.js'
import {type Incoming, isGreeting, readMessages, response} from '../messages.js'
import type {Backend} from '../upstream.js'
import {Access, secretFrom} from './access.js'
import {Exchange} from './exchange.js'
import {REVISION_HEADER, SESSION_HEADER, Sessions} from './sessions.js'
import {Stateless} from './stateless.js'

export interface HttpOptions {
  host?: string
  idleSeconds?: number
  /** Asks for no secret. */
  isOpenToAll?: boolean
  maxSessions?: number
  port: number
}

const BODY = 'The request'
// Longer than clients and proxies keep an idle socket, so that they close it and no request meets a closing one.
const IDLE_SOCKET_MS = 125_000
const LAST_REPLIES_MS = 500

/** Prints the URL, and serves until it is interrupted. */
export async function serveHttp(backend: Backend, options: HttpOptions): Promise<void> {
  const {host = '127.0.0.1', idleSeconds = 1800, isOpenToAll, maxSessions = 100, port} = options
  const {context} = backend
  const address = await addressOf(host)
  const isOnLoopback = isLoopback(new URL(originOf(address, port)))
  if (isOpenToAll && !isOnLoopback)
    throw usageError(
      `--no-auth is for loopback only: at ${host}, whoever reaches the port would act with your logins.`,
      'Drop --no-auth. For a URL that stays the same, set MCPCLI_SERVE_TOKEN.',
    )
  const secret = isOpenToAll ? undefined : secretFrom(context.env)
  context.secrets.add(secret)
  const access = new Access(secret, isOnLoopback)
  const sessions = new Sessions(backend, {idleMs: idleSeconds * 1000, most: maxSessions})
  const endpoint = new Endpoint(access, sessions, new Stateless(backend))

  const server = createServer({keepAlive: true, keepAliveTimeout: IDLE_SOCKET_MS}, (request, reply) =>
    endpoint.handle(new Exchange(request, reply)),
  )
  await listen(server, address, port)
  try {
    if (!isOnLoopback)
      context.warn(
        `This is plain HTTP: the secret and all messages can be read on the way to ${host}. Put TLS in front.`,
      )
    await context.stdout.line(originOf(address, (server.address() as AddressInfo).port) + access.path)
    if (!context.signal.aborted) await once(context.signal, 'abort')
    context.signal.throwIfAborted()
  } finally {
    const closed = once(server.close(), 'close')
    await endpoint.close()
    server.closeIdleConnections()
    await settlesWithin(closed, LAST_REPLIES_MS)
    server.closeAllConnections()
  }
}

class Endpoint {
  #isClosed = false

  constructor(
    private readonly access: Access,
    private readonly sessions: Sessions,
    private readonly stateless: Stateless,
  ) {}

  async close(): Promise<void> {
    this.#isClosed = true
    await Promise.all([this.sessions.close(), this.stateless.close()])
  }

  handle(exchange: Exchange): void {
    const {headers, method, url = ''} = exchange.request
    const refusal = this.access.refusalOf(url, headers)
    if (refusal?.status === 401) exchange.response.setHeader('www-authenticate', 'Bearer')
    if (refusal) return exchange.refuse(refusal.status, refusal.message)

    const hasSession = headers[SESSION_HEADER] !== undefined
    if (method === 'GET' && hasSession) return this.sessions.get(exchange)
    if (method === 'DELETE' && hasSession) return void this.sessions.delete(exchange)
    if (method !== 'POST') {
      exchange.response.setHeader('allow', hasSession ? 'GET, POST, DELETE' : 'POST')
      return exchange.refuse(405, 'This endpoint speaks Streamable HTTP. POST a message to it.')
    }
    // A web page can post a form to any address, but JSON only where it is allowed to.
    if (!/^application\/json\s*(?:;|$)/i.test(headers['content-type'] ?? ''))
      return exchange.refuse(415, 'The Content-Type must be application/json.')
    if (!exchange.takesJson && !exchange.takesStream)
      return exchange.refuse(406, 'Accept application/json and text/event-stream.')
    readBody(exchange, (text) => this.#post(exchange, readMessages(text)))
  }

  #post(exchange: Exchange, messages: Incoming | Incoming[]): void {
    if (this.#isClosed) return exchange.refuse(503, 'The bridge is stopping.')
    if (Array.isArray(messages)) return this.sessions.post(exchange, messages)
    if (messages.type === 'invalid') {
      exchange.statusOf = (): number => 400
      return exchange.end(response(messages.id, messages.reply))
    }
    const saysModern =
      !isGreeting(messages) && !exchange.header(SESSION_HEADER) && isModern(exchange.header(REVISION_HEADER) ?? '')
    if (saysModern || (messages.type !== 'response' && isModernRequest(messages)))
      this.stateless.post(exchange, messages)
    else this.sessions.post(exchange, messages)
  }
}

function readBody(exchange: Exchange, onBody: (text: string) => void): void {
  const {request} = exchange
  const collector = new ByteCollector(BODY)
  const refuse = (error: unknown): void => {
    request.off('data', onData).off('end', onEnd)
    exchange.response.setHeader('connection', 'close')
    exchange.refuse(413, messageOf(error))
  }
  const onData = (chunk: Buffer): void => {
    try {
      collector.add(chunk)
    } catch (error) {
      refuse(error)
    }
  }
  const onEnd = (): void => onBody(collector.takeJson())
  if (Number(exchange.header('content-length')) > MAX_MESSAGE_BYTES) refuse(tooLarge(BODY))
  else request.on('data', onData).on('end', onEnd)
}

/** The name is resolved first, since the address decides what is allowed. */
async function addressOf(host: string): Promise<string> {
  const found = host.trim() === '' ? undefined : await lookup(host.replace(/^\[(.*)\]$/, '$1')).catch(() => undefined)
  if (found) return found.address
  throw usageError(
    `--host "${host}" is no address, and no name of one.`,
    'Give an address of this machine, or 0.0.0.0 for all.',
  )
}

async function listen(server: Server, address: string, port: number): Promise<void> {
  await once(server.listen(port, address), 'listening').catch((error: unknown) => {
    const hint = hasCode(error, 'EADDRNOTAVAIL')
      ? 'Give --host an address of this machine.'
      : 'Choose another port; --port 0 picks a free one.'
    throw new CliError('START_FAILED', `Cannot listen on port ${port}: ${messageOf(error)}.`, hint)
  })
}

function originOf(address: string, port: number): string {
  return `http://${isIPv6(address) ? `[${address.replace(/%.*/, '')}]` : address}:${port}`
}
