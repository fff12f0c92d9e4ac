// What holds for `call` holds for every command that talks to a server.
/* eslint-disable no-control-regex */
import assert from 'node:assert/strict'

import {isRunning, needs, until} from '../support/processes.js'
import {failed, ok, scenario} from '../support/sandbox.js'
import {text} from '../support/transports.js'

const EVIL = 'A\x1b]52;c;aGk=\x07\x1b[2J\x9b2JZ'
const named = {description: EVIL, mimeType: EVIL, name: EVIL, title: EVIL, uri: EVIL}
const inputSchema = {properties: {[EVIL]: {default: EVIL, description: EVIL}}}
const capabilities = {prompts: {}, resources: {}, tools: {}}
const RESULTS = {
  initialize: {capabilities, instructions: EVIL, protocolVersion: '2025-11-25', serverInfo: {...named, version: EVIL}},
  'prompts/get': {description: EVIL, messages: [{content: text(EVIL), role: EVIL}]},
  'prompts/list': {prompts: [{...named, arguments: [named]}, {name: 'p'}]},
  'resources/list': {resources: [named]},
  'resources/read': {contents: [{...named, text: EVIL}]},
  'tools/list': {tools: [named, {...named, inputSchema, name: 't'}]},
}
/** Each command, and the request that it lives on. */
const COMMANDS = {
  'describe t': 'tools/list',
  info: 'initialize',
  list: 'tools/list',
  'prompts get p': 'prompts/get',
  'prompts list': 'prompts/list',
  'resources list': 'resources/list',
  'resources read x://a': 'resources/read',
}
const on = Object.fromEntries(
  Object.entries(RESULTS).map(([method, result]) => [method, new Function(`return ${JSON.stringify(result)}`)]),
)

for (const [line, method] of Object.entries(COMMANDS))
  describe(`mcpcli ${line}`, () => {
    const words = (server) => [...line.split(' '), '-s', server.target]

    scenario('lets no control sequence through to a terminal', async function (box) {
      needs(this, 'script')
      const terminal = box.terminal(words(await box.puppet({on})))
      assert.equal(await terminal.exited(), 0, terminal.text)
      assert.match(terminal.text, /A\\u001b\]52/)
      assert.doesNotMatch(terminal.raw.replace(/\x1b\[[\d;]*m/g, ''), /[\x07\x1b\x80-\x9f]/)
    })

    scenario('reports a server that dies', async (box) => {
      const server = await box.puppet({on: {...on, [method]: (_, peer) => peer.cut()}})
      failed(await box.run([...words(server), '-t', '0']), /exited with status 7/)
    })

    scenario('ends its server on Ctrl-C, and deletes its session', async (box) => {
      const local = await box.puppet({on: {...on, [method]: (_, peer) => peer.hang()}})
      const {child, done} = box.start(words(local))
      await until(() => local.received(method).length > 0)
      child.kill('SIGINT')
      failed(await done, /Interrupted/, 130)
      assert.ok(!local.pids.some(isRunning))

      const remote = await box.puppet({on}, 'http')
      ok(await box.run(words(remote)))
      assert.ok(remote.httpRequests.some((request) => request.method === 'DELETE'))
    })
  })
