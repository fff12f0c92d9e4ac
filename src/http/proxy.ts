// Sends a request through the proxy that the caller's environment names.
import type {Agent, AgentOptions, ClientRequest} from 'node:http'
import type {RequestOptions} from 'node:https'
import {checkServerIdentity} from 'node:tls'

import {HttpProxyAgent} from 'http-proxy-agent'
import {HttpsProxyAgent} from 'https-proxy-agent'

import type {Environment} from '../environment.js'
import {CliError, messageOf} from '../errors.js'
import {hasHttpScheme} from '../text/url.js'
import {isLoopback} from './loopback.js'
import {bareHost, isExempt} from './no-proxy.js'

/** Undefined when the request goes direct. `variable` is the one that is set for the URL's scheme. */
export function chooseProxy(url: URL, variable: string, env: Environment): ProxyRoute | undefined {
  if (isExempt(url, env.no_proxy || env.NO_PROXY || '')) return undefined
  const value = env[variable]!.trim()
  const href = value.includes('://') ? value : `http://${value}`
  const proxy = hasHttpScheme(href) && URL.canParse(href) ? new URL(href) : undefined
  // A proxy on another machine would reach its own loopback, not ours.
  if (isLoopback(url) && !(proxy && isLoopback(proxy))) return undefined
  if (proxy) return new ProxyRoute(url, proxy, variable)
  // The value is not quoted: it may hold a password.
  const hint = `Write it as http://HOST:PORT, with any password percent-encoded, or add ${url.hostname} to NO_PROXY.`
  throw new CliError('CONFIG', `${variable} is not the URL of an http or https proxy.`, hint, {unsent: true})
}

export class ProxyRoute {
  readonly requestOptions: RequestOptions

  constructor(
    private readonly url: URL,
    readonly proxy: URL,
    private readonly variable: string,
  ) {
    // In a tunnel to an IP address, Node would check the certificate against the proxy's name.
    this.requestOptions = {checkServerIdentity: (_, certificate) => checkServerIdentity(bareHost(url), certificate)}
    // The agents decode these, and would throw on a percent sign that stands for itself.
    for (const part of ['username', 'password'] as const) proxy[part] = proxy[part].replace(/%(?![\da-f]{2})/gi, '%25')
  }

  createAgent(options: AgentOptions & {signal: AbortSignal}): Agent {
    if (this.url.protocol === 'https:') return new HttpsProxyAgent(this.proxy, options)
    // Some proxies close the socket after each answer without saying so, and a call written to it would be lost.
    return new HttpProxyAgent(this.proxy, {...options, keepAlive: false})
  }

  /** Reports what goes wrong at the proxy, which would otherwise be taken for the server's doing. */
  watch(request: ClientRequest, fail: (error: CliError) => void): void {
    let isReached = false
    const refuse = (status?: number): void => {
      const message = `The proxy ${this.proxy.host} refused the connection to ${this.url.host} (HTTP ${status}).`
      const hint =
        status === 407
          ? `Give its user and password in ${this.variable}: put USER:PASSWORD@ before the host.`
          : 'Check the URL. To go around the proxy, add the host to NO_PROXY.'
      fail(new CliError('CONNECTION_FAILED', message, hint, {unsent: true}))
    }
    request.on('socket', () => (isReached = true))
    request.on('proxyConnect', ({statusCode}: {statusCode: number}) => statusCode !== 200 && refuse(statusCode))
    request.on('response', (response) => response.statusCode === 407 && refuse(response.destroy().statusCode))
    request.on('error', (cause) => {
      if (isReached) return
      const message = `Cannot use the proxy ${this.proxy.host}: ${messageOf(cause) || 'it cannot be reached'}.`
      const hint = `Check ${this.variable}, or add ${this.url.hostname} to NO_PROXY.`
      fail(new CliError('CONNECTION_FAILED', message, hint, {cause, unsent: true}))
    })
  }
}
