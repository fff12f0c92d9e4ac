// Where the browser comes back to: a listener on loopback that takes one answer, with the right state.
import {randomBytes} from 'node:crypto'
import {once} from 'node:events'
import {createServer, type ServerResponse} from 'node:http'
import type {AddressInfo} from 'node:net'
import {finished} from 'node:stream/promises'

import {CliError, hasCode, messageOf} from '../errors.js'
import {deferred, settlesWithin} from '../waiting.js'
import {page, PAGE_HEADERS} from './page.js'

const PATH = '/callback'
const LAST_PAGE_MS = 1000

export class Callback {
  readonly state = randomBytes(24).toString('base64url')
  readonly #answer = deferred<URLSearchParams>()
  /** Browsers that are shown their page once the outcome is known. */
  readonly #waiting: ServerResponse[] = []
  readonly #server = createServer((request, response) => {
    const url = `http://127.0.0.1${request.url}`
    if (request.method !== 'GET' || request.url?.split('?')[0] !== PATH) response.writeHead(404).end()
    else if (this.accept(url)) this.#waiting.push(response)
    else {
      const text = 'It may be from an earlier attempt. Open the URL that the terminal now shows.'
      response.writeHead(400, PAGE_HEADERS).end(page('This is not the login that mcpcli is waiting for', text))
    }
  })

  static async listen(port = 0): Promise<Callback> {
    const callback = new Callback()
    await once(callback.#server.listen(port, '127.0.0.1'), 'listening').catch((cause: unknown): never => {
      const reason = hasCode(cause, 'EADDRINUSE') ? 'it is in use' : messageOf(cause)
      const message = `Cannot wait for the browser on port ${port}: ${reason}.`
      throw new CliError('AUTH_FAILED', message, 'Free it, or choose another with mcpcli auth login --callback-port.')
    })
    return callback
  }

  get answer(): Promise<URLSearchParams> {
    return this.#answer.promise
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${PATH}`
  }

  /** Takes the URL that the browser was sent to, if it answers this login. */
  accept(url: string): boolean {
    const params = URL.canParse(url) ? new URL(url).searchParams : undefined
    if (params?.get('state') !== this.state) return false
    this.#answer.resolve(params)
    return true
  }

  async close(heading: string, text: string): Promise<void> {
    const pages = this.#waiting.map((response) =>
      finished(response.writeHead(200, PAGE_HEADERS).end(page(heading, text))),
    )
    await settlesWithin(Promise.allSettled(pages), LAST_PAGE_MS)
    this.#server.close().closeAllConnections()
  }
}
