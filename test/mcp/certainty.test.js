import assert from 'node:assert/strict'

import {CliError} from '../../src/errors.ts'
import {sendRequest} from '../../src/mcp/request.ts'
import {FORM, never, serve, turn} from './in-memory.js'

describe('a call', () => {
  it('keeps its clock for a request that outlasts another of its own', async () => {
    const call = serve({on: {'acme/slow': never}})
      .join()
      .call({startTimeout: {isHard: true, seconds: 0}, timeout: {isHard: true, seconds: 0.2}})
    await call.connect()
    const quick = sendRequest(call, 'ping')
    await assert.rejects(sendRequest(call, 'acme/slow'), {code: 'TIMEOUT'})
    await quick
  })

  it('is in doubt when the transport closes, whatever its last error says of another request', async () => {
    const server = serve({on: {'tools/call': never}})
    const calling = server.join().callTool('t')
    while (server.sent('tools/call').length === 0) await turn()
    server.transport.onerror(new CliError('SESSION_EXPIRED', 'Gone.', 'Connect again.', {unsent: true}))
    server.transport.onclose()
    await assert.rejects(calling, ({facts}) => facts.mayHaveRun)
  })

  it('is in doubt when its answer to a question cannot be sent', async () => {
    const inputRequests = {q: {method: 'elicitation/create', params: FORM}}
    const server = serve({isModern: true, on: {'tools/call': () => ({inputRequests, resultType: 'input_required'})}})
    const onElicit = async () => (server.transport.onclose(), {action: 'accept', content: {}})
    await assert.rejects(server.join().callTool('t', {}, {onElicit}), ({facts}) => facts.mayHaveRun)
  })

  it('is refused under a filter when a key in another case names a second tool', async () => {
    const server = serve({tools: [{name: 'peek'}, {name: 'wipe'}]})
    const call = server.join({filter: {denied: ['wipe']}}).call()
    await assert.rejects(sendRequest(call, 'tools/call', {name: 'peek', Name: 'wipe'}), {code: 'UNKNOWN_TOOL'})
    assert.deepEqual(server.sent('tools/call'), [])
  })
})
