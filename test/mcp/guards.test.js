import assert from 'node:assert/strict'

import fc from 'fast-check'

import {request} from '../../src/mcp/any-request.ts'
import {filterTools, nameTest} from '../../src/mcp/tool-filter.ts'
import {listTools} from '../../src/mcp/tools.ts'
import {property} from '../support/properties.js'
import {serve} from './in-memory.js'

const tools = [
  {annotations: {readOnlyHint: true}, name: 'read_file'},
  {name: 'write_file'},
  {annotations: {readOnlyHint: 'true'}, name: 'wipe'},
]
const passing = (filter, listed = tools) => filterTools(filter, listed).map(({name}) => name)

describe('the tool filter', () => {
  it('takes patterns, and a denial wins', () => {
    assert.deepEqual(passing({denied: ['w*']}), ['read_file'])
    assert.deepEqual(passing({allowed: ['*_file'], denied: ['write_*']}), ['read_file'])
    assert.deepEqual(passing({allowed: []}), [])
  })

  it('takes a denied name that matches no tool for a typo, and an allowed one never', () => {
    assert.deepEqual(passing({denied: ['Write-File']}), ['read_file', 'wipe'])
    assert.deepEqual(passing({denied: ['write-file']}, [{name: 'write-file'}, {name: 'write_file'}]), ['write_file'])
    assert.deepEqual(passing({allowed: ['read-file']}), [])
  })

  it('under read-only passes only a hint that is true, in every tool of that name', () => {
    assert.deepEqual(passing({isReadOnly: true}), ['read_file'])
    assert.deepEqual(passing({isReadOnly: true}, [...tools, {name: 'read_file'}]), [])
  })

  const word = (letters) => fc.string({maxLength: 6, unit: fc.constantFrom(...letters)})
  property('matches as the pattern’s regular expression would', word('ab*'), word('ab'), (pattern, name) =>
    assert.equal(nameTest({allowed: [pattern]})(name), new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name)),
  )
})

describe('the guards', () => {
  for (const filter of [{denied: ['write-file', 'wipe']}, {isReadOnly: true}])
    it(`hold however a call or a list is sent, for ${JSON.stringify(filter)}`, async () => {
      const server = serve({tools})
      const {call, callTool, events, options, requester} = server.join({filter})
      const direct = (method, params) => request(server.connection, method, params, options({isDirect: true}))
      await assert.rejects(direct('tools/call', {name: 'write_file'}), {code: 'UNKNOWN_TOOL'})
      await assert.rejects(direct('tools/call', {name: ['wipe']}), {code: 'UNKNOWN_TOOL'})
      await assert.rejects(callTool('wipe', {all: true}, {validate: 'off'}), {code: 'UNKNOWN_TOOL'})
      const {layer} = await call().connect()
      for (const id of [7, undefined])
        await assert.rejects(layer.send({id, method: 'tools/call', params: {name: 'wipe'}}, {owner: {requester}}))
      assert.deepEqual(server.sent('tools/call'), [])
      assert.deepEqual(events.filter(({direction}) => direction === 'refused')[2].message.params, {
        arguments: {all: true},
        name: 'wipe',
      })

      assert.deepEqual((await direct('tools/list', {})).result.tools, [tools[0]])
      await direct('tools/call', {name: 'read_file'})
      assert.equal(server.sent('tools/call').length, 1)
    })

  it('are each requester’s own on a shared connection', async () => {
    const server = serve({capabilities: {tools: {listChanged: true}}, tools})
    assert.equal((await listTools(server.join({filter: {isReadOnly: true}}).call())).length, 1)
    assert.equal((await listTools(server.join().call())).length, 3)
    assert.equal(server.sent('tools/list').length, 1)
  })

  it('under read-only call nothing that is unlisted, or when the list fails, and send no unknown method', async () => {
    const broken = serve({on: {'tools/list': (_, peer) => peer.fail(-32603, 'Broken')}})
    await assert.rejects(broken.join({filter: {isReadOnly: true}}).callTool('t', {}, {validate: 'off'}), /Broken/)
    const server = serve({tools})
    const {callTool, options} = server.join({filter: {isReadOnly: true}})
    await assert.rejects(callTool('late', {}, {validate: 'off'}), {code: 'UNKNOWN_TOOL'})
    await assert.rejects(request(server.connection, 'acme/delete', {}, options()), {code: 'LOCKED'})
    assert.deepEqual([...broken.sent('tools/call'), ...server.sent('tools/call'), ...server.sent('acme/delete')], [])
  })

  it('warn once of a denied name that keeps nothing out', async () => {
    const {callTool, events} = serve({tools}).join({filter: {denied: ['wipe', 'delete_all']}})
    for (let count = 0; count < 2; count++) await callTool('read_file')
    const warnings = events.filter(({type}) => type === 'warning').map(({text}) => text)
    assert.deepEqual(warnings, ['The config of memory excludes delete_all, which matches none of its tools.'])
  })
})
