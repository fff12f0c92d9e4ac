// Where the browser comes back to: a listener on loopback that takes the answer with the right state.
import {randomBytes} from 'node:crypto'
import {once} from 'node:events'
import {createServer, type IncomingMessage, type Server, type ServerResponse} from 'node:http'
import type {AddressInfo} from 'node:net'
import {finished} from 'node:stream/promises'

import {CliError, hasCode, messageOf} from '../errors.js'
import {deferred, settlesWithin} from '../waiting.js'
import {page, PAGE_HEADERS} from './page.js'
import {withPort} from './settings.js'

export const DEFAULT_REDIRECT_URI = 'http://127.0.0.1/callback'

const LAST_PAGE_MS = 1000

export class Callback {
  /** Whether an answer has come by way of stdin, since the browser cannot reach this listener. */
  wasPasted = false
  #answer = deferred<URLSearchParams>()
  readonly #servers: Server[] = []
  #state?: string
  /** Browsers that are shown their page once the outcome is known. */
  readonly #waiting: ServerResponse[] = []

  private constructor(public url: string) {}

  /** Port 0 is any free one. */
  static async listen(redirectUri: string, port: number): Promise<Callback> {
    const callback = new Callback(redirectUri)
    const host = new URL(redirectUri).hostname.replace(/^\[|\]$/g, '')
    const isName = host.endsWith('localhost')
    try {
      port = await callback.#bind(isName ? '127.0.0.1' : host, port)
      // A browser may take the name for ::1, so another program there would get the code. Not every machine has ::1.
      if (isName)
        await callback.#bind('::1', port).catch((error: unknown) => {
          if (hasCode(error, 'EADDRINUSE')) throw error
        })
    } catch (cause) {
      callback.#stop()
      const reason = hasCode(cause, 'EADDRINUSE') ? 'it is in use' : messageOf(cause)
      const message = `Cannot wait for the browser on port ${port}: ${reason}.`
      throw new CliError(
        'AUTH_FAILED',
        message,
        'Free it, or choose another with: mcpcli auth login --callback-port PORT',
      )
    }
    callback.url = withPort(redirectUri, port)
    return callback
  }

  get answer(): Promise<URLSearchParams> {
    return this.#answer.promise
  }

  /** Starts to wait for a new answer, and returns the state that it must have. */
  expect(): string {
    this.#answer = deferred()
    return (this.#state = randomBytes(24).toString('base64url'))
  }

  /** Takes the URL that the browser was sent to, if it answers this login. */
  accept(url: string): boolean {
    const params = URL.canParse(url) ? new URL(url).searchParams : undefined
    if (!params || params.get('state') !== this.#state) return false
    this.#answer.resolve(params)
    return true
  }

  /** Sends on the tab that brought the last answer, if it is still there. */
  forward(url: URL): boolean {
    const open = this.#waiting.splice(0).filter((response) => !response.destroyed)
    for (const response of open) response.writeHead(302, {...PAGE_HEADERS, location: url.href}).end()
    return open.length > 0
  }

  async close(heading: string, text: string): Promise<void> {
    const pages = this.#waiting.map((response) =>
      finished(response.writeHead(200, PAGE_HEADERS).end(page(heading, text))),
    )
    await settlesWithin(Promise.allSettled(pages), LAST_PAGE_MS)
    this.#stop()
  }

  async #bind(address: string, port: number): Promise<number> {
    const server = createServer((request, response) => this.#serve(request, response))
    await once(server.listen(port, address), 'listening')
    this.#servers.push(server)
    return (server.address() as AddressInfo).port
  }

  #serve({method, url = ''}: IncomingMessage, response: ServerResponse): void {
    if (method !== 'GET' || url.split('?')[0] !== new URL(this.url).pathname) response.writeHead(404).end()
    else if (this.accept(`http://127.0.0.1${url}`)) this.#waiting.push(response)
    else {
      const text = 'It may be from an earlier attempt. Open the URL that the terminal now shows.'
      response.writeHead(400, PAGE_HEADERS).end(page('This is not the login that mcpcli is waiting for', text))
    }
  }

  #stop(): void {
    for (const server of this.#servers) server.close().closeAllConnections()
  }
}
