// A connection to a server that is a function in this process.
import {callTool} from '../../src/mcp/call-tool.ts'
import {Call} from '../../src/mcp/call.ts'
import {Connection} from '../../src/mcp/connection.ts'

export const FORM = {message: 'Who?', requestedSchema: {properties: {name: {type: 'string'}}, type: 'object'}}
export const said = (text) => ({content: [{text, type: 'text'}]})
export const turn = () => new Promise(setImmediate)
export const never = () => new Promise(() => {})

/**
 * `on[method](params, peer, message)` gives a result, or answers through `peer` and gives undefined.
 * With `hasStreams`, each request has a stream of its own, as in Streamable HTTP.
 */
export function serve({
  capabilities = {tools: {}},
  hasStreams,
  isModern,
  on = {},
  tools = [{name: 't'}],
  ...endpoint
} = {}) {
  const [received, awaited] = [[], new Map()]
  let lastId = 0
  let starts = 0
  const defaults = {
    initialize: ({protocolVersion}, peer) =>
      isModern
        ? peer.fail(-32022, 'Unsupported', {supported: ['2026-07-28']})
        : {capabilities, protocolVersion, serverInfo: {name: 'memory', version: '1'}},
    ping: () => ({}),
    'server/discover': (_, peer) =>
      isModern ? {capabilities, supportedVersions: ['2026-07-28']} : peer.fail(-32601, 'Method not found'),
    'tools/call': ({arguments: values}) => said(JSON.stringify(values)),
    'tools/list': () => ({tools}),
  }

  const transport = {
    close: async () => transport.onclose(),
    hasPerRequestStream: hasStreams,
    async send(message, {headers} = {}) {
      const {id, method, params = {}} = message
      received.push({...message, headers})
      if (!method) return awaited.get(id)?.(message.result ?? message.error)
      const related = hasStreams && id !== undefined ? {relatedRequestId: id} : undefined
      const send = (body) => void setImmediate(() => transport.onmessage({jsonrpc: '2.0', ...body}, related))
      const peer = {
        ask: (method, params) =>
          new Promise((resolve) => (awaited.set(`q${++lastId}`, resolve), send({id: `q${lastId}`, method, params}))),
        fail: (code, text, data) => send({error: {code, data, message: text}, id}),
        notify: (method, params) => send({method, params}),
        send,
      }
      const handler =
        on[method] ?? defaults[method] ?? (() => id === undefined || peer.fail(-32601, 'Method not found'))
      const modern = isModern && {cacheScope: 'private', resultType: 'complete', ttlMs: 0}
      // What it throws at once is a failure of the transport.
      const pending = handler(params, peer, message)
      void Promise.resolve(pending).then(
        (result) => result && id !== undefined && send({id, result: {...modern, ...result}}),
      )
    },
    start: async () => void starts++,
  }
  const connection = new Connection(() => ({
    isRemote: false,
    roots: [],
    transports: [{create: async () => transport, name: 'memory', plugin: endpoint.plugin}],
    ...endpoint,
  }))

  /** One user of the connection. `events` has all that it was told. */
  const join = (members = {}) => {
    const events = []
    const requester = {caller: {}, onEvent: (event) => events.push(event), serverName: 'memory', ...members}
    connection.join(requester)
    const options = (more) => ({requester, signal: new AbortController().signal, ...more})
    return {
      call: (more) => new Call(connection, options(more)),
      callTool: (name, values = {}, more = {}) => callTool(connection, name, values, options(more)),
      events,
      options,
      requester,
    }
  }
  const sent = (method) => received.filter((message) => message.method === method)
  return {connection, join, received, sent, starts: () => starts, transport}
}
