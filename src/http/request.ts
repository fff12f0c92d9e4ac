// One HTTP exchange over node:http. Node's own fetch is slow to start and gives up after 300 s of silence.
import http, {type IncomingMessage} from 'node:http'

import {CliError, codeOf, hasCode, messageOf} from '../errors.js'
import type {Environment} from '../environment.js'
import type {ProxyRoute} from './proxy.js'

export interface HttpRequest {
  body?: string | Uint8Array
  followsRedirects: boolean
  /** Names in lower case. */
  headers: Record<string, string>
  method: string
  signal?: AbortSignal
  url: URL
}

const SOCKET_OPTIONS = {
  // After 250 ms Node drops a host's address for its next, so on a slow link only the last one could be reached.
  autoSelectFamilyAttemptTimeout: 1000,
  keepAlive: true,
  // Shorter than servers keep an idle socket, so that a call is not written to one that is just closing.
  timeout: 4000,
}

const UNREACHABLE: Record<string, [reason: string, hint: string]> = {
  EAI_AGAIN: ['its name could not be looked up', 'Check your network and DNS.'],
  ECONNREFUSED: ['the connection was refused', 'Check that the server is running, and its port.'],
  EHOSTUNREACH: ['there is no route to it', 'Check your network.'],
  ENETUNREACH: ['the network is unreachable', 'Check your network.'],
  ENOTFOUND: ['there is no such host', 'Check the spelling of the URL.'],
  EPROTO: ['it does not speak TLS', 'Try http:// in place of https://.'],
  ERR_SSL_WRONG_VERSION_NUMBER: ['it does not speak TLS', 'Try http:// in place of https://.'],
}

const NO_ANSWER = ['it does not answer', 'Check the host and port, and any firewall, VPN or proxy in between.']

/** The sockets of one connection to a server. */
export class Sockets {
  readonly #agents = new Map<string, http.Agent>()

  constructor(
    private readonly env: Environment,
    private readonly closed: AbortSignal,
  ) {
    closed.addEventListener('abort', () => this.#agents.forEach((agent) => agent.destroy()))
  }

  async send({body, headers, method, signal, url}: HttpRequest): Promise<IncomingMessage> {
    const library = url.protocol === 'https:' ? await import('node:https') : http
    const proxy = await this.#proxyFor(url)
    const route = `${url.protocol}${proxy ? 'proxied' : 'direct'}`
    if (!this.#agents.has(route))
      this.#agents.set(
        route,
        proxy?.createAgent({...SOCKET_OPTIONS, signal: this.closed}) ?? new library.Agent(SOCKET_OPTIONS),
      )
    signal?.throwIfAborted()
    return new Promise((resolve, reject) => {
      const request = library.request(url, {...proxy?.requestOptions, agent: this.#agents.get(route), headers, method})
      const abort = (): void => {
        reject(signal!.reason as Error)
        // With an error, a socket that is on its way back to the pool would emit it to no listener.
        request.destroy()
      }
      signal?.addEventListener('abort', abort)
      request.on('close', () => signal?.removeEventListener('abort', abort))
      proxy?.watch(request, reject)
      request.on('response', resolve)
      request.on('error', (error) => reject(networkFailure(error, url))).end(body)
    })
  }

  async #proxyFor(url: URL): Promise<ProxyRoute | undefined> {
    const lower = `${url.protocol.slice(0, -1)}_proxy`
    const variable = [lower, lower.toUpperCase()].find((name) => this.env[name])
    return variable === undefined ? undefined : (await import('./proxy.js')).chooseProxy(url, variable, this.env)
  }
}

export function networkFailure(error: unknown, url: URL): CliError {
  const cause = mostTelling(error)
  const wasConnecting = (cause as NodeJS.ErrnoException).syscall === 'connect'
  const code = codeOf(cause) ?? ''
  const isCertificate = /CERT|SIGNATURE/.test(code)
  const [reason, hint] = isCertificate
    ? [
        `its certificate is not trusted (${messageOf(cause)})`,
        'For a private authority, point NODE_EXTRA_CA_CERTS at its certificate.',
      ]
    : (UNREACHABLE[code] ?? (wasConnecting ? NO_ANSWER : []))
  if (reason)
    return new CliError('CONNECTION_FAILED', `Cannot connect to ${url.host}: ${reason}.`, hint!, {cause, unsent: true})
  const message = `The connection to ${url.host} was lost: ${messageOf(cause)}.`
  return new CliError('CONNECTION_LOST', message, 'Look at the server’s log, and at any proxy in between.', {cause})
}

/** A host with several addresses fails for each. That IPv6 is not set up says less than what IPv4 met. */
function mostTelling(error: unknown): unknown {
  const attempts = error instanceof AggregateError ? (error.errors as unknown[]) : [error]
  return attempts.find((attempt) => hasCode(attempt, 'ECONNREFUSED', 'ETIMEDOUT')) ?? attempts[0]
}
