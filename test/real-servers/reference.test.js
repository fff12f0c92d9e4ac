// The exploring commands, questions, roots and tasks against the protocol's own reference servers.
import assert from 'node:assert/strict'
import {join} from 'node:path'
import {gunzipSync} from 'node:zlib'

import {bothWays} from '../support/both-ways.js'
import {failed, json, ok, ROOT} from '../support/sandbox.js'

function serve(box, name, ...args) {
  const script = join(ROOT, 'node_modules/@modelcontextprotocol', name, 'dist/index.js')
  box.write('~/.config/mcp-cli/config.json', {mcpServers: {[name]: {args: [script, ...args], command: 'node'}}})
  return (...words) => box.run(words)
}

bothWays('exploring server-everything', (scenario, isKept) => {
  scenario('its resources and prompts', async (box) => {
    const run = serve(box, 'server-everything', 'stdio')
    ok(await run('resources', 'list'), /features\.md +text\/markdown[^]*blob\/\{resourceId\}/)
    ok(await run('resources', 'read', 'demo://resource/dynamic/blob/7'), /^Resource 7: This is a base64 blob[^\n]*$/)
    ok(await run('prompts', 'get', 'args-prompt', 'city=007'), "What's weather in 007?\n")
    ok(await run('prompts', 'get', 'resource-prompt', 'resourceType=Text', 'resourceId=3'), /\nResource 3: /)
  })

  scenario('its form, with every kind of field', async (box) => {
    const run = serve(box, 'server-everything', 'stdio')
    const answers = ['name=007', 'check=yes', 'integer=5', 'titledMultipleSelectEnum[]=fish-2']
    const {stdout} = ok(
      await run('call', 'trigger-elicitation-request', ...answers.flatMap((pair) => ['--answer', pair])),
    )
    const {check, integer, name, number, titledMultipleSelectEnum} = JSON.parse(stdout.split('Raw result:')[1]).content
    assert.deepEqual([name, check, integer, number, titledMultipleSelectEnum], ['007', true, 5, 3.14, ['fish-2']])
  })

  scenario('its task, which asks a question on the way', async (box) => {
    const run = serve(box, 'server-everything', 'stdio')
    const words = ['call', 'simulate-research-query', 'topic=python', 'ambiguous=true']
    const {stderr} = ok(await run(...words, '--answer', 'interpretation=snake'), /Research Report: python \(snake\)/)
    assert.match(stderr, /Gathering sources/)
  })

  if (isKept)
    scenario('a resource that one call makes is read by the next', async (box) => {
      const run = serve(box, 'server-everything', 'stdio')
      const made = json(await run('call', 'gzip-file-as-resource', 'data=data:text/plain,hello', '--json'))
      assert.equal(String(gunzipSync(ok(await run('resources', 'read', made.content[0].uri)).bytes)), 'hello')
    })
})

bothWays('--root with server-filesystem', (scenario) => {
  scenario('the first call already sees the roots, and only those', async (box) => {
    const [inside, outside] = [box.write('my docs/a.txt', 'inside'), box.write('other/b.txt', 'outside')]
    const run = serve(box, 'server-filesystem', 'other')
    ok(await run('call', 'read_text_file', `path=${inside}`, '--root', 'my docs'), 'inside\n')
    failed(await run('call', 'read_text_file', `path=${outside}`, '--root', 'my docs'), /Access denied/)
    ok(await run('call', 'read_text_file', `path=${outside}`), 'outside\n')
    failed(await run('list', '--root', 'none'), /is not a folder/, 2)
  })
})
