import assert from 'node:assert/strict'

import {serve} from './in-memory.js'

const offered = (server) => server.sent('initialize').map(({params}) => params.protocolVersion)
const hello = (protocolVersion) => ({capabilities: {}, protocolVersion, serverInfo: {name: 'old', version: '1'}})
const refusing = (isRefused, script) =>
  serve({
    on: {
      initialize: (params, peer) =>
        isRefused(params) ? peer.fail(-32603, 'Cannot bind that') : hello(params.protocolVersion),
    },
    ...script,
  })

describe('the handshake', () => {
  it('falls back past a capability that the server does not know, and starts it once', async () => {
    const server = refusing(({capabilities}) => 'elicitation' in capabilities)
    assert.equal((await server.join().call().connect()).revision, '2025-03-26')
    assert.deepEqual([offered(server), server.starts()], [['2025-11-25', '2025-06-18', '2025-03-26'], 1])
    assert.deepEqual(server.sent('server/discover'), [])
  })

  it('does not fall back from a revision that was asked for', async () => {
    const server = refusing(({protocolVersion}) => protocolVersion > '2025', {protocol: '2025-06-18'})
    await assert.rejects(server.join().call().connect(), {code: 'PROTOCOL', hint: /--protocol/})
    assert.deepEqual(offered(server), ['2025-06-18'])
  })

  it('reports the first refusal when no revision will do', async () => {
    await assert.rejects(
      refusing(() => true)
        .join()
        .call()
        .connect(),
      /refused the handshake: Cannot bind that/,
    )
  })

  it('takes an error with no id for a refusal, since nothing else has been sent', async () => {
    const initialize = ({protocolVersion}, peer) =>
      protocolVersion === '2025-11-25'
        ? peer.send({error: {code: -32700, message: 'Parse error'}, id: null})
        : hello(protocolVersion)
    assert.equal((await serve({on: {initialize}}).join().call().connect()).revision, '2025-06-18')
  })

  it('goes straight to 2026-07-28 for a server that lists it', async () => {
    const server = serve({isModern: true})
    assert.equal((await server.join().call().connect()).isModern, true)
    assert.deepEqual(offered(server), ['2025-11-25'])
  })

  it('tells the server a bridged client’s own capabilities and revision', async () => {
    const [info, more] = [{name: 'editor', version: '2'}, {_meta: {a: 1}}]
    const bridged = {capabilities: {sampling: {}}, info, more, revision: '2025-06-18'}
    const server = serve({bridged, hasStreams: true})
    await server.join().call().connect()
    assert.deepEqual(server.received[0].params, {
      _meta: {a: 1},
      capabilities: {sampling: {}},
      clientInfo: bridged.info,
      protocolVersion: '2025-06-18',
    })
  })
})
