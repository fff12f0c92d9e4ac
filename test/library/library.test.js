// The library from its source. test/package has the packed one, from outside the checkout.
import assert from 'node:assert/strict'
import {inspect} from 'node:util'

import {connect} from '../../src/index.ts'
import {asJson} from '../../src/library/values.ts'
import {isRunning, until} from '../support/processes.js'
import {scenario} from '../support/sandbox.js'

const SECRET = 'hunter2-hunter2'
const script = {
  on: {
    'acme/echo': (params) => params,
    'prompts/get': ({arguments: {who}}) => ({messages: [{content: {text: who, type: 'text'}, role: 'user'}]}),
    'resources/read': ({uri}) => ({contents: [{text: 'a note', uri}]}),
  },
  tools: [
    {
      annotations: {readOnlyHint: true},
      inputSchema: {properties: {path: {type: 'string'}}, required: ['path']},
      name: 'read',
    },
    {name: 'big', run: (_, peer) => peer.rawResult('{"content":[],"structuredContent":{"id":12345678901234567891}}')},
    {name: 'bad', run: () => ({content: [], isError: true})},
    {name: 'ask', run: async (_, peer) => JSON.stringify(await peer.ask('elicitation/create', {message: 'Who?'}))},
    {name: 'slow', run: (_, peer) => (peer.progress({progress: 1}), peer.hang())},
    {name: 'leak', run: (_, peer) => (console.error(`key ${process.env.API_KEY}`), peer.cut())},
  ],
}

async function using(box, choice, options, work) {
  const server = await connect(choice, {cwd: box.cwd, env: box.env, ...options})
  try {
    await work(server)
  } finally {
    await server.close()
  }
}

describe('the library', () => {
  scenario('reaches a server by its name, with exact numbers, and ends it', async (box) => {
    const puppet = await box.puppet(script)
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {mine: {...puppet.entry, excludeTools: ['leak']}}})
    await using(box, 'mine', {}, async (server) => {
      assert.deepEqual(
        (await server.listTools()).map(({name}) => name),
        ['read', 'big', 'bad', 'ask', 'slow'],
      )
      const {id} = (await server.callTool('big')).structuredContent
      await server.callTool('read', {id, next: 12345678901234567892n, path: 'a', skipped: undefined})
      assert.match(puppet.calls[1].text, /\{"id":12345678901234567891,"next":12345678901234567892,"path":"a"\}/)
      assert.equal((await server.callTool('bad')).isError, true)
      assert.equal((await server.readResource('note://a')).contents[0].text, 'a note')
      assert.equal((await server.getPrompt('p', {who: 'Ada'})).messages[0].content.text, 'Ada')
      assert.deepEqual(await server.request('acme/echo', {a: 1}), {a: 1})
      await assert.rejects(server.callTool('read', {path: undefined}), {code: 'MISSING_ARGUMENT'})
      await assert.rejects(server.request('tools/call', {name: 'leak'}), {code: 'UNKNOWN_TOOL'})
    })
    await until(() => !isRunning(puppet.pids[0]))
  })

  scenario('gives each call its own handlers, signal and timeout', async (box) => {
    await using(box, (await box.puppet(script, 'http')).entry, {}, async (server) => {
      const stop = new AbortController()
      const ask = (name) => server.callTool('ask', {}, {onElicit: () => ({action: 'accept', content: {name}})})
      const [ada, eve] = await Promise.all([
        ask('Ada'),
        ask('Eve'),
        assert.rejects(
          server.callTool('ask'),
          ({code, result}) => code === 'UNANSWERED' && /decline/.test(result.content[0].text),
        ),
        assert.rejects(server.callTool('slow', {}, {onProgress: () => stop.abort(), signal: stop.signal}), {
          code: 'INTERRUPTED',
          mayHaveRun: true,
        }),
        assert.rejects(server.callTool('slow', {}, {timeout: 0.5}), {code: 'TIMEOUT'}),
      ])
      assert.match(ada.content[0].text + eve.content[0].text, /Ada.*Eve/)
    })
  })

  scenario('keeps to trust and to read-only, and shows no secret', async (box) => {
    const puppet = await box.puppet(script)
    box.write('.mcp.json', {mcpServers: {local: puppet.entry}})
    await assert.rejects(connect('local', {cwd: box.cwd, env: box.env}), {code: 'UNTRUSTED'})
    await using(box, puppet.entry, {readOnly: true}, async (server) => {
      await assert.rejects(server.callTool('bad'), {code: 'UNKNOWN_TOOL'})
      await server.callTool('read', {path: 'a'})
    })
    await using(box, {...puppet.entry, env: {API_KEY: SECRET}}, {}, async (server) => {
      const error = await server.callTool('leak').catch((error) => error)
      assert.deepEqual([error.code, error.details.includes('key ***')], ['SERVER_EXITED', true])
      assert.doesNotMatch(inspect([error, server], {depth: 9}), /hunter2/)
    })
  })

  scenario('outlives a handler that throws, and prints nothing for a signal that many calls share', async (box) => {
    const run = (_, peer) => {
      console.error('a line')
      peer.notify('notifications/message', {data: 'a message', level: 'info'})
      peer.progress({progress: 1})
      return peer.sleep(20, 'done')
    }
    const [warnings, printed] = [[], []]
    const fail = () => assert.fail('oops')
    const onWarning = (text) => (warnings.push(text), fail())
    const note = (warning) => printed.push(warning.name)
    process.on('warning', note)
    await using(
      box,
      (await box.puppet({tools: [{name: 't', run}]})).entry,
      {onLog: fail, onWarning},
      async (server) => {
        const options = {onProgress: async () => fail(), signal: new AbortController().signal}
        const results = await Promise.all(Array.from({length: 12}, () => server.callTool('t', {}, options)))
        assert.ok(results.every(({content}) => content[0].text === 'done'))
      },
    ).finally(() => process.off('warning', note))
    assert.deepEqual([new Set(warnings), printed], [new Set(['onLog failed: oops', 'onProgress failed: oops']), []])
  })

  scenario('gives up a question with its call, and takes no answer that lacks an action', async (box) => {
    const run = (_, __, {params}) =>
      params.inputResponses
        ? JSON.stringify(params.inputResponses)
        : {inputRequests: {q: {method: 'elicitation/create', params: {message: 'Who?'}}}, resultType: 'input_required'}
    const {entry} = await box.puppet({revision: '2026-07-28', tools: [{name: 't', run}]})
    await using(box, entry, {}, async (server) => {
      const stop = new AbortController()
      const onElicit = () => new Promise(() => stop.abort())
      await assert.rejects(server.callTool('t', {}, {onElicit, signal: stop.signal}), {code: 'INTERRUPTED'})
      await assert.rejects(server.callTool('t', {}, {onElicit: () => ({name: 'Ada'})}), {code: 'UNANSWERED'})
    })
  })

  it('refuses a value that JSON would alter or cannot hold', () => {
    assert.deepEqual(asJson({at: new Date(0), list: [undefined]}), {at: '1970-01-01T00:00:00.000Z', list: [null]})
    assert.throws(() => asJson({mean: NaN}), {code: 'USAGE'})
    assert.throws(() => asJson({ids: new Set([1])}), {code: 'USAGE'})
    const loop = {}
    assert.throws(() => asJson((loop.loop = loop)), {code: 'LIMIT'})
  })
})
