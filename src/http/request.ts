// One HTTP exchange over node:http. Node's own fetch is slow to start and gives up after 300 s of silence.
import {setMaxListeners} from 'node:events'
import http, {type IncomingMessage} from 'node:http'

import type {Environment} from '../environment.js'
import {hasCode} from '../errors.js'
import {abortable, afterPendingInput} from '../waiting.js'
import {networkFailure} from './failures.js'
import {directLane, endedBy, proxyLane} from './lanes.js'
import {bareHost} from './no-proxy.js'
import {isFresh, type Lane, Pool, type Purpose} from './pool.js'
import type {ProxyRoute} from './proxy.js'

export interface HttpRequest {
  body?: string | Uint8Array
  followsRedirects: boolean
  /** Names in lower case. */
  headers: Record<string, string>
  /** It does no harm if it arrives twice. */
  isRepeatable?: boolean
  method: string
  signal?: AbortSignal
  /** Its body must not follow a redirect to another origin. */
  staysAtOrigin?: boolean
  url: URL
}

interface Route {
  library: Pick<typeof http, 'request'>
  pool: Pool
  proxy?: ProxyRoute
}

// A router may have forgotten an idle socket, and then nothing ever comes back on it.
const IDLE_SOCKET_PATIENCE_MS = 5000

/** The sockets of one connection to a server. They stay open for as long as the server lets them. */
export class Sockets {
  readonly #routes = new Map<string, Promise<Route>>()

  constructor(
    private readonly env: Environment,
    private readonly closed: AbortSignal,
  ) {
    setMaxListeners(0, closed)
  }

  preconnect(url: URL, count: number): void {
    // The first request meets the same fault, and reports it.
    this.#routeTo(url).then(
      ({pool, proxy}) => proxy ?? pool.fill(count),
      () => {},
    )
  }

  async send(request: HttpRequest): Promise<IncomingMessage> {
    const route = await this.#routeTo(request.url)
    for (;;) {
      request.signal?.throwIfAborted()
      const lane = route.pool.takeFree(purposeOf(request)) ?? (await this.#take(route.pool, request))
      const [isStale, isReused] = [!isFresh(lane), lane.isUsed === true]
      if (isReused && !request.isRepeatable && route.pool.reusesSockets === undefined && (await isClosing(lane))) {
        route.pool.reusesSockets = false
        continue
      }
      try {
        const response = await this.#exchange(route, lane, request, isStale && request.isRepeatable === true)
        if (isReused) route.pool.reusesSockets = true
        return response
      } catch (error) {
        if (!hasCode(error, 'CONNECTION_LOST') || request.signal?.aborted || !(isStale || isReused)) throw error
        if (isStale) route.pool.dropStale()
        else route.pool.reusesSockets ??= false
        // Any other cut is the server's doing, and the core repeats those with a pause and a limit.
        if (!request.isRepeatable || (!isStale && route.pool.reusesSockets)) throw error
      }
    }
  }

  #exchange(route: Route, lane: Lane, given: HttpRequest, mayBeDead: boolean): Promise<IncomingMessage> {
    const {library, pool, proxy} = route
    const {body, headers, method, signal, url} = given
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted()
      // Given the URL itself, Node makes options that it is slow to copy, and it copies them several times.
      const [host, path, port] = [bareHost(url), url.pathname + url.search, Number(url.port) || undefined]
      const options = {agent: lane.agent, headers, host, method, path, port, protocol: url.protocol}
      const request = library.request(proxy ? {...proxy.requestOptions, ...options} : options)
      const abort = (): void => {
        reject(signal!.reason as Error)
        // With an error, a socket that is on its way back to the pool would emit it to no listener.
        request.destroy()
      }
      const timer = mayBeDead ? setTimeout(() => request.destroy(), IDLE_SOCKET_PATIENCE_MS) : undefined
      if (!lane.isUsed && !proxy) pool.turns.watch(request, purposeOf(given) !== 'stream')
      signal?.addEventListener('abort', abort)
      request.on('socket', (socket) => {
        if (socket !== lane.socket) lane.socket = proxy ? endedBy(this.closed, socket) : socket
      })
      request.on('close', () => {
        clearTimeout(timer)
        signal?.removeEventListener('abort', abort)
        lane.isUsed = true
        if (lane.socket?.writable) pool.release(lane)
      })
      proxy?.watch(request, reject)
      request.on('response', (response) => {
        clearTimeout(timer)
        resolve(response)
      })
      request.on('error', (error) => reject(networkFailure(error, url))).end(body)
    })
  }

  async #newRoute(url: URL): Promise<Route> {
    const {closed, env} = this
    const library = url.protocol === 'https:' ? await import('node:https') : http
    const lower = `${url.protocol.slice(0, -1)}_proxy`
    const variable = [lower, lower.toUpperCase()].find((name) => env[name])
    const proxy = variable === undefined ? undefined : (await import('./proxy.js')).chooseProxy(url, variable, env)
    return {library, pool: new Pool(() => (proxy ? proxyLane(proxy, closed) : directLane(url, closed))), proxy}
  }

  #routeTo(url: URL): Promise<Route> {
    if (!this.#routes.has(url.origin)) this.#routes.set(url.origin, this.#newRoute(url))
    return this.#routes.get(url.origin)!
  }

  async #take(pool: Pool, request: HttpRequest): Promise<Lane> {
    const {signal} = request
    const taking = pool.take(purposeOf(request))
    try {
      const lane = await (signal ? abortable(taking, signal) : taking)
      signal?.throwIfAborted()
      return lane
    } catch (error) {
      taking.then(
        (lane) => pool.release(lane),
        () => {},
      )
      throw error
    }
  }
}

/** The end of a socket may be right behind its last response. */
async function isClosing({socket}: Lane): Promise<boolean> {
  await afterPendingInput()
  return socket?.writable === false
}

function purposeOf({headers, isRepeatable, method}: HttpRequest): Purpose {
  if (method === 'GET' && headers.accept?.includes('text/event-stream')) return 'stream'
  return isRepeatable ? 'repeatable' : 'once'
}
