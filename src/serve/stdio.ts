// Serves one client on stdin and stdout, a message a line.
import {CliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {LineSplitter} from '../json/framing.js'
import {isModernRequest} from '../json/rpc.js'
import type {JsonObject} from '../json/values.js'
import {MAX_MESSAGE_BYTES} from '../limits.js'
import type {BridgedClient} from '../mcp/handshake.js'
import {escapeControls} from '../text/escape.js'
import {abortable, deferred, settlesWithin} from '../waiting.js'
import {Backlog} from './backlog.js'
import {Bridge, declaredBy} from './bridge.js'
import type {Outlet} from './client.js'
import {declaredIn, envelopeFault, revisionFault} from './envelope.js'
import {gathering, type Incoming, type IncomingRequest, isAnswered, readMessages, response} from './messages.js'
import {failureReply} from './replies.js'
import type {Backend} from './upstream.js'

// How long the requests that came before the end of stdin may still take.
const LAST_REPLIES_MS = 3000
// A client whose handshake is refused may go through the other revisions at once, as the bridge has done already.
const OTHER_REVISIONS_MS = 2000

export async function serveStdio(backend: Backend): Promise<void> {
  const {caller, signal, stdout} = backend.context
  const ended = deferred()
  let written: Promise<void> = Promise.resolve()
  const backlog = new Backlog()
  // A kept server has other clients, so it does not wait for this one.
  const client = new StdioClient(backend.isKept ? backend : {...backend, backlog}, (message) => {
    if (backend.isKept && backlog.bytes > MAX_MESSAGE_BYTES) return ended.reject(stoppedReading())
    const line = `${stringifyJson(message)}\n`
    // As bytes it is one write, which no other message can come between.
    const bytes = Buffer.from(stdout.isTerminal ? escapeControls(line, false) : line)
    const {length} = bytes
    backlog.add(length)
    written = stdout.bytes(bytes)
    written.then(() => backlog.remove(length), ended.reject)
  })

  const splitter = new LineSplitter('A message from the client')
  const read = (lines: () => string[]): void => {
    try {
      for (const line of lines()) if (line.trim() !== '') client.receive(readMessages(line))
    } catch (error) {
      ended.reject(error)
    }
  }
  const onData = (chunk: Buffer): void => read(() => splitter.push(chunk))
  const onEnd = (): void => {
    read(() => [splitter.end()])
    // The time for the last replies is the server's, and must not go on waiting for the reader.
    backlog.lift()
    void settlesWithin(client.drained(), LAST_REPLIES_MS).then(() => ended.resolve())
  }
  const stdin = caller.stdin().on('data', onData).once('end', onEnd).on('error', onEnd)
  try {
    await abortable(ended.promise, signal)
  } finally {
    stdin.off('data', onData).pause()
    backlog.lift()
    await client.close()
  }
  await written
}

function stoppedReading(): CliError {
  const hint = 'A kept server does not wait for one client. Read stdout faster, or drop --keep-alive and --session.'
  return new CliError('LIMIT', 'The client has left more than the limit of 256 MiB unread.', hint)
}

/** The client says which era it is of with its first request, and may start again with `initialize`. */
class StdioClient {
  #bridge?: Bridge
  readonly #closing = new Set<Promise<void>>()
  readonly #outlet: Outlet
  /** The revisions in which the client has asked for a handshake since the server was last started. */
  readonly #revisions = new Set<unknown>()

  constructor(
    private readonly backend: Backend,
    private readonly write: (message: JsonObject | JsonObject[]) => void,
  ) {
    this.#outlet = {end: (reply): void => reply && write(reply), send: (message): boolean => (write(message), true)}
  }

  async close(): Promise<void> {
    this.#retire()
    await Promise.all(this.#closing)
  }

  async drained(): Promise<void> {
    await this.#bridge?.drained()
  }

  receive(messages: Incoming | Incoming[]): void {
    if (!Array.isArray(messages)) return this.#receive(messages, this.#outlet)
    const outlet = gathering(messages.filter(isAnswered).length, this.#outlet)
    for (const message of messages) this.#receive(message, outlet)
  }

  /** The failure of the last start, if this handshake only asks the same of the server in other words. */
  #knownFailure({revision}: BridgedClient): CliError | undefined {
    const revisions = this.#revisions
    const failure = this.#bridge?.startFailure
    const isSameAttempt = failure && !revisions.has(revision) && Date.now() - failure.at < OTHER_REVISIONS_MS
    if (!isSameAttempt) revisions.clear()
    revisions.add(revision)
    return isSameAttempt ? failure.error : undefined
  }

  #receive(message: Incoming, outlet: Outlet): void {
    if (message.type === 'invalid') return outlet.end(response(message.id, message.reply))
    // It may come before the handshake, without which no server is started.
    if (message.type === 'request' && message.method === 'ping' && !this.#bridge && !isModernRequest(message))
      return outlet.end(response(message.id, {result: {}}))
    if (message.type === 'request' && this.#startsAfresh(message)) {
      const isModern = isModernRequest(message)
      const declared = isModern
        ? declaredIn(message)
        : declaredBy(message.method === 'initialize' ? message : {method: ''})
      const failure = this.#knownFailure(declared)
      const refusal = failure
        ? failureReply(failure, message.method, this.backend.context.secrets)
        : isModern && (envelopeFault(message) ?? revisionFault(message))
      if (refusal) return outlet.end(response(message.id, refusal))
      this.#retire()
      this.#bridge = new Bridge(this.backend, declared, this.write)
    }
    this.#bridge?.receive(message, outlet)
  }

  #retire(): void {
    const closing: Promise<void> | undefined = this.#bridge?.close().finally(() => this.#closing.delete(closing!))
    if (closing) this.#closing.add(closing)
    this.#bridge = undefined
  }

  #startsAfresh(request: IncomingRequest): boolean {
    const bridge = this.#bridge
    if (!bridge) return true
    return isModernRequest(request)
      ? !bridge.isModern && bridge.startFailure !== undefined
      : request.method === 'initialize'
  }
}
