// One HTTP exchange over node:http. Node's own fetch is slow to start and gives up after 300 s of silence.
import http, {type IncomingMessage} from 'node:http'

import {CliError, codeOf, messageOf} from '../errors.js'
import type {Environment} from '../terminal/context.js'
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

// Shorter than servers keep an idle socket, so that a call is not written to one that is just closing.
const POOLING = {keepAlive: true, timeout: 4000}

const UNREACHABLE: Record<string, [reason: string, hint: string]> = {
  EAI_AGAIN: ['its name could not be looked up', 'Check your network and DNS.'],
  ECONNREFUSED: ['the connection was refused', 'Check that the server is running, and its port.'],
  EHOSTUNREACH: ['there is no route to it', 'Check your network.'],
  ENETUNREACH: ['the network is unreachable', 'Check your network.'],
  ENOTFOUND: ['there is no such host', 'Check the spelling of the URL.'],
  EPROTO: ['it does not speak TLS', 'Try http:// in place of https://.'],
  ERR_SSL_WRONG_VERSION_NUMBER: ['it does not speak TLS', 'Try http:// in place of https://.'],
}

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
      this.#agents.set(route, proxy?.createAgent({...POOLING, signal: this.closed}) ?? new library.Agent(POOLING))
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

export function networkFailure(cause: unknown, url: URL): CliError {
  const code = codeOf(cause) ?? ''
  const isCertificate = /CERT|SIGNATURE/.test(code)
  const [reason, hint] = isCertificate
    ? [
        `its certificate is not trusted (${messageOf(cause)})`,
        'For a private authority, point NODE_EXTRA_CA_CERTS at its certificate.',
      ]
    : (UNREACHABLE[code] ?? [])
  if (reason)
    return new CliError('CONNECTION_FAILED', `Cannot connect to ${url.host}: ${reason}.`, hint!, {cause, unsent: true})
  const message = `The connection to ${url.host} was lost: ${messageOf(cause)}.`
  return new CliError('CONNECTION_LOST', message, 'Look at the server’s log, and at any proxy in between.', {cause})
}
