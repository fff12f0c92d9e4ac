// Modern clients on HTTP. They have no sessions, so they all share one bridge and one server.
import {
  HEADER_MISMATCH,
  METHOD_NOT_FOUND,
  MISSING_CAPABILITY,
  revisionIn,
  UNSUPPORTED_REVISION,
} from '../../json/rpc.js'
import {asObject, type JsonObject} from '../../json/values.js'
import {paramHeaders} from '../../mcp/header-marks.js'
import type {Payload, Reply} from '../../mcp/relay-messages.js'
import {headerText} from '../../text/header-value.js'
import {Bridge} from '../bridge.js'
import {envelopeFault, MODERN_REVISIONS, revisionFault} from '../envelope.js'
import {type Incoming, response} from '../messages.js'
import {errorReply} from '../replies.js'
import type {Backend} from '../upstream.js'
import type {Exchange} from './exchange.js'
import {REVISION_HEADER} from './sessions.js'

const STATUSES = new Map<unknown, number>([
  [HEADER_MISMATCH, 400],
  [METHOD_NOT_FOUND, 404],
  [MISSING_CAPABILITY, 400],
  [UNSUPPORTED_REVISION, 400],
])

// The parameter that the header Mcp-Name mirrors.
const NAMED_BY = new Map([
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks/cancel', 'taskId'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tools/call', 'name'],
])

export class Stateless {
  readonly #bridge: Bridge

  constructor(backend: Backend) {
    this.#bridge = new Bridge(backend, {capabilities: {}, revision: MODERN_REVISIONS.at(-1)})
  }

  close(): Promise<void> {
    return this.#bridge.close()
  }

  post(exchange: Exchange, message: Incoming): void {
    if (message.type !== 'request') {
      this.#bridge.receive(message, exchange)
      return exchange.accept()
    }

    const fault = envelopeFault(message) ?? headerFault(exchange, message) ?? revisionFault(message)
    exchange.statusOf = ({error}): number => (fault ? 400 : (STATUSES.get(asObject(error).code) ?? 200))
    if (fault) return exchange.end(response(message.id, fault))
    const checkTool = message.method === 'tools/call' ? paramFault.bind(undefined, exchange, message) : undefined
    const request = this.#bridge.receive(message, exchange, checkTool)!
    // Closing the stream is how a modern client cancels.
    exchange.hold(() => void (exchange.response.writableEnded || request.cancel()))
  }
}

function headerFault(exchange: Exchange, request: Payload): Reply | undefined {
  const {method, params = {}} = request
  if (exchange.header(REVISION_HEADER) !== revisionIn(request)) return mismatch('MCP-Protocol-Version')
  if (headerText(exchange.header('mcp-method')) !== method) return mismatch('Mcp-Method')
  const name = params[NAMED_BY.get(method) ?? '']
  return typeof name === 'string' && headerText(exchange.header('mcp-name')) !== name ? mismatch('Mcp-Name') : undefined
}

/** Holds the headers that mirror a tool's arguments against those arguments. */
function paramFault(exchange: Exchange, {params}: Payload, tool?: JsonObject): Reply | undefined {
  for (const [name, value] of Object.entries(paramHeaders(tool?.inputSchema, params?.arguments))) {
    const [given, expected] = [headerText(exchange.header(name.toLowerCase())), headerText(value)!]
    const isSameNumber =
      /^-?\d+(?:\.0+)?$/.test(expected) && given?.replace(/\.0+$/, '') === expected.replace(/\.0+$/, '')
    if (given !== expected && !isSameNumber) return mismatch(name)
  }
  return undefined
}

function mismatch(header: string): Reply {
  return errorReply(HEADER_MISMATCH, `The header ${header} is missing, or does not match the body.`)
}
