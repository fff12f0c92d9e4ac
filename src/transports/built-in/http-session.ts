// What a Streamable HTTP server knows of this client, and the check that it still does.
import type {JsonObject} from '../../json/values.js'
import type {TransportContext} from '../../plugin-api.js'
import {harmlessRequest, hintsAtLostSession, provesLostSession, sessionExpired} from './lost-session.js'
import type {Agreed} from './mcp-headers.js'
import {httpFailure, type Reply} from './refusals.js'

export class HttpSession implements Agreed {
  /** Whether any request has had a result. Before that, a server without sessions has nothing to forget. */
  hasResult = false
  /** Undefined for a server without sessions. */
  id?: string
  /** Set once a harmless request has shown that the server has forgotten this client. */
  loss?: Error
  revision?: string
  #checks = 0

  constructor(
    private readonly context: TransportContext,
    /** Sends a request whose response nobody else sees. */
    private readonly ask: (request: JsonObject) => Promise<Reply>,
  ) {}

  /** Rejects if the reply hints that the server has forgotten this client, and a harmless request proves it. */
  async check(reply: Reply, refused: JsonObject): Promise<void> {
    const {context} = this
    const {ok, status} = reply.response
    const wasKnown = this.id !== undefined || (this.hasResult && !ok)
    if (!wasKnown || refused.method === 'initialize' || !hintsAtLostSession(reply, refused)) return

    const request = harmlessRequest(refused, `session-check-${++this.#checks}`)
    context.trace(`Asking with ${String(request.method)} whether the server still knows this client.`)
    const answer = await this.ask(request).catch(() => undefined)
    if (answer && provesLostSession(answer, request))
      this.loss ??=
        this.id === undefined
          ? httpFailure(context, reply, {tryNext: true, unsent: true})
          : sessionExpired(context, status)
    if (this.loss) throw this.loss
  }
}
