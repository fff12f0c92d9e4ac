// A route joins a client of one era to a server of one era, for as long as that server is up.
import {asObject, type JsonObject} from '../../json/values.js'
import type {Channel} from '../../mcp/channel.js'
import type {Relay} from '../../mcp/relay.js'
import type {Payload, Question, RelayListener, Reply} from '../../mcp/relay-messages.js'
import {DECLINE} from '../../mcp/server-requests.js'
import type {Client, ClientRequest} from '../client.js'
import {noSuchMethod} from '../replies.js'

export interface Route extends RelayListener {
  /** Ends what it keeps open at the server. */
  close?(): void
  notify(notification: Payload): void
  request(request: ClientRequest): Promise<Reply>
}

export interface Ends {
  /** The channel as it was first opened, for what the server said in its handshake. */
  channel: Channel
  client: Client
  /** Whether other clients use the same server, which was therefore told nothing of this one. */
  isShared: boolean
  relay: Relay
}

const CAPABILITY_FOR: Record<string, string> = {
  'elicitation/create': 'elicitation',
  'roots/list': 'roots',
  'sampling/createMessage': 'sampling',
}

export function canAnswer(capabilities: JsonObject, {method, params}: Payload): boolean {
  const declared = capabilities[CAPABILITY_FOR[method] ?? '']
  if (declared == null || method !== 'elicitation/create') return declared != null
  const {form, url} = asObject(declared)
  // An empty capability means forms.
  return params?.mode === 'url' ? url != null : form != null || url == null
}

export function decline(question: Question): void {
  question.answer(question.method === 'elicitation/create' ? {result: DECLINE} : noSuchMethod(question.method))
}
