import assert from 'node:assert/strict'

import {bothWays} from '../support/both-ways.js'
import {failed, json} from '../support/sandbox.js'

const script = {
  on: {'acme/echo': ({a, b, deep, list}) => ({got: {a, b, deep, list}}), 'prompts/get': ({arguments: got}) => ({got})},
  tools: [{name: 'bad', run: () => ({content: [], isError: true})}, {name: 'wipe'}],
}

for (const revision of ['2025-11-25', '2026-07-28'])
  bothWays(`request, to a server of ${revision}`, (scenario) => {
    scenario('sends any method, fails when the server does, and keeps to the tool filter', async (box) => {
      const server = await box.puppet({...script, revision})
      box.write('~/.config/mcp-cli/config.json', {mcpServers: {mine: {...server.entry, excludeTools: ['wipe']}}})
      const request = (...words) => box.run(['request', ...words], {stdin: '{"a": "base", "b": 1}'})
      const echoed = json(await request('acme/echo', '--input', '-', 'a=007', 'deep.n=2', 'list:=[1]'))
      assert.deepEqual(echoed.got, {a: '007', b: 1, deep: {n: 2}, list: [1]})
      assert.deepEqual(json(await request('prompts/get', 'arguments.zip=123')).got, {zip: '123'})
      failed(await request('acme/absent'), /Method not found/)
      failed(await request('tools/call', 'name=wipe'), /turns off the tool/)
      const {status, stdout} = await request('tools/call', 'name=bad')
      assert.deepEqual([status, JSON.parse(stdout).isError, server.calls.length], [1, true, 1])
    })
  })
