// A fetch Response over a node:http one. Touching the global class loads all of Node's fetch, which takes
// as long as starting Node, so that is left to the few methods that need it.
import {once} from 'node:events'
import type {IncomingMessage} from 'node:http'
import {pipeline, type Readable} from 'node:stream'
import {constants, createBrotliDecompress, createUnzip} from 'node:zlib'

import {findCliError} from '../errors.js'
import {ByteCollector} from '../json/framing.js'
import type {FetchResponse} from '../plugin-api.js'
import {networkFailure} from './failures.js'

export class NodeResponse implements FetchResponse {
  readonly ok: boolean
  readonly status: number
  readonly statusText: string
  readonly type = 'basic'
  #body?: ReadableStream<Uint8Array>
  readonly #bytes: Readable
  #headers?: Headers

  constructor(
    private readonly message: IncomingMessage,
    readonly url: string,
    readonly redirected: boolean,
  ) {
    this.status = message.statusCode!
    this.statusText = message.statusMessage ?? ''
    this.ok = this.status >= 200 && this.status < 300
    // Whoever reads the body gets the error; a body that nobody reads must not throw.
    this.#bytes = decompressed(message).on('error', () => {})
  }

  get body(): ReadableStream<Uint8Array> {
    const chunks = this.#bytes[Symbol.asyncIterator]() as AsyncIterator<Buffer>
    return (this.#body ??= new ReadableStream<Uint8Array>({
      cancel: (): void => void this.#bytes.destroy(),
      async pull(controller): Promise<void> {
        const next = await chunks.next()
        if (next.done) controller.close()
        else controller.enqueue(next.value)
      },
    }))
  }

  get bodyUsed(): boolean {
    return this.#bytes.readableDidRead
  }

  get cookies(): string[] {
    return this.message.headers['set-cookie'] ?? []
  }

  get headers(): Headers {
    if (this.#headers) return this.#headers
    this.#headers = new Headers()
    for (const [name, values = []] of Object.entries(this.message.headersDistinct))
      for (const value of values) this.#headers.append(name, value)
    return this.#headers
  }

  chunks(): AsyncIterable<Uint8Array> {
    return this.#body ?? (this.#bytes === this.message && this.message.complete ? arrived(this.message) : this.#bytes)
  }

  header(name: string): string | undefined {
    return this.message.headers[name]?.toString()
  }

  readonly arrayBuffer = (): Promise<ArrayBuffer> => this.toStandard().arrayBuffer()
  readonly blob = (): ReturnType<Response['blob']> => this.toStandard().blob()
  readonly bytes = async (): Promise<Uint8Array> => new Uint8Array(await this.arrayBuffer())
  readonly formData = (): ReturnType<Response['formData']> => this.toStandard().formData()
  readonly json = async (): Promise<unknown> => JSON.parse(await this.text())

  readonly clone = (): Response => {
    const [kept, copy] = this.body.tee()
    this.#body = kept
    return this.toStandard(copy)
  }

  readonly text = async (): Promise<string> => {
    const collector = new ByteCollector('A message from the server')
    try {
      for await (const chunk of this.chunks()) collector.add(chunk)
    } catch (error) {
      throw findCliError(error) ?? networkFailure(error, new URL(this.url))
    }
    return collector.take().replace(/^\uFEFF/, '')
  }

  /** For code that asks `instanceof Response`. */
  toStandard(body: ReadableStream<Uint8Array> | string = this.body): Response {
    const {headers, status, statusText} = this
    return new Response([204, 205, 304].includes(status) ? null : body, {headers: [...headers], status, statusText})
  }
}

/** Most bodies come with their headers, and a stream's own iterator costs more than the rest of reading one. */
async function* arrived(message: IncomingMessage): AsyncGenerator<Uint8Array> {
  for (let chunk; (chunk = message.read() as Buffer | null);) yield chunk
  // Only then is its socket free for the next request.
  if (!message.closed) await once(message, 'close')
}

/** No compression is asked for, since a proxy may then hold a stream back. Some gateways apply it anyway. */
function decompressed(message: IncomingMessage): Readable {
  const encoding = message.headers['content-encoding']?.toLowerCase() ?? ''
  // These options let a body be empty. One that is cut short fails in `message`.
  if (/^(?:(?:x-)?gzip|deflate)$/.test(encoding))
    return pipeline(message, createUnzip({finishFlush: constants.Z_SYNC_FLUSH}), () => {})
  if (encoding === 'br')
    return pipeline(message, createBrotliDecompress({finishFlush: constants.BROTLI_OPERATION_FLUSH}), () => {})
  return message
}
