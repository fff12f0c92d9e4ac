import assert from 'node:assert/strict'

import {bothWays} from '../support/both-ways.js'
import {needs, until} from '../support/processes.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

const REVISIONS = ['2025-11-25', '2026-07-28']
const forecast = {
  annotations: {destructiveHint: true, readOnlyHint: false},
  description: 'Tomorrow’s weather.\nFrom a satellite.',
  inputSchema: {
    $defs: {point: {properties: {lat: {type: 'number'}}, required: ['lat'], type: 'object'}},
    properties: {
      unit: {default: 'celsius', enum: ['celsius', 'kelvin']},
      city: {description: 'Where', enum: ["St John's", 'Oslo']},
      stops: {items: {$ref: '#/$defs/point'}, type: 'array'},
    },
    required: ['city', 'stops'],
    type: 'object',
  },
  name: 'forecast',
  outputSchema: {properties: {degrees: {type: 'number'}}, type: 'object'},
  'x-vendor': {kept: null},
}
const add = {inputSchema: {type: 'object'}, name: 'add'}

const library = {
  capabilities: {prompts: {}, resources: {subscribe: true}},
  on: {
    'prompts/get': ({arguments: values, name}) => ({
      messages: [
        {content: {text: JSON.stringify(values), type: 'text'}, role: 'user'},
        ...(name === 'chat' ? [{content: {text: 'Yes?', type: 'text'}, role: 'assistant'}] : []),
      ],
    }),
    'prompts/list': () => ({
      prompts: [
        {arguments: [{name: 'note'}, {name: 'zip', required: true}], description: 'Says hello', name: 'greet'},
        {name: 'chat'},
      ],
    }),
    'resources/list': ({cursor}) =>
      cursor
        ? {resources: [{name: 'Bytes', uri: 'a://bytes'}]}
        : {nextCursor: '2', resources: [{mimeType: 'text/plain', name: 'Text', uri: 'a://text'}]},
    'resources/read': ({uri}, peer) => {
      if (uri === 'a://text') return {contents: [{text: 'é\r\n\x1b[2Jend', uri}]}
      if (uri === 'a://bytes') return {contents: [{blob: 'AP8KgA==', mimeType: 'application/zip', uri}]}
      return peer.fail(-32002, 'Resource not found')
    },
    'resources/templates/list': () => ({resourceTemplates: [{name: 'Row', uriTemplate: 'a://row/{id}'}]}),
    'tools/list': (_, peer) => peer.fail(-32601, 'Method not found'),
  },
}

/** Each read gives the next number. The first is followed by news of a neighbour, then of the resource itself. */
const counter = {
  capabilities: {resources: {subscribe: true}},
  on: {
    'resources/read': ({uri}, peer) => {
      const count = (globalThis.count = (globalThis.count ?? 0) + 1)
      if (count === 1) void peer.sleep(10).then(() => globalThis.tell('a://n/10'))
      if (count === 1) void peer.sleep(300).then(() => globalThis.tell('a://n/1'))
      return {contents: [{text: String(count), uri}]}
    },
    'resources/subscribe': (_, peer) => {
      globalThis.tell = (uri) => peer.notify('notifications/resources/updated', {uri})
      return {}
    },
    'resources/unsubscribe': () => ({}),
    'subscriptions/listen': ({notifications}, peer, {id}) => {
      const _meta = {'io.modelcontextprotocol/subscriptionId': id}
      const isRefused = notifications.resourceSubscriptions[0] === 'a://still'
      globalThis.tell = (uri) => peer.notify('notifications/resources/updated', {_meta, uri})
      peer.notify('notifications/subscriptions/acknowledged', {_meta, notifications: isRefused ? {} : notifications})
      return peer.hang()
    },
  },
}

for (const revision of REVISIONS)
  bothWays(`exploring a server of ${revision}`, (scenario) => {
    const explore = async (box, script) => {
      const {target} = await box.puppet({...script, revision})
      return (...words) => box.run([...words, '-s', target])
    }

    scenario('list: a line each, filtered in any case, and the definitions as they were sent', async (box) => {
      const run = await explore(box, {tools: [add, forecast]})
      ok(await run('list'), 'add()\nforecast(city, stops, unit?)  [destructive] Tomorrow’s weather.\n')
      assert.deepEqual(json(await run('list', 'SATELLITE', 'fore', '--json')), [forecast])
      assert.match(ok(await run('list', 'nothing'), '').stderr, /No tool matches/)
    })

    scenario('info', async (box) => {
      const run = await explore(box, library)
      const {capabilities} = library
      const expected = {capabilities, name: 'puppet', protocolVersion: revision, transport: 'stdio', version: '1.2.3'}
      assert.deepEqual(json(await run('info', '--json')), expected)
      ok(await run('info'), /^Name +puppet\nVersion +1.2.3\n[^]*resources \(subscribe\)/)
    })

    scenario('resources: every page and the templates, and exact bytes', async (box) => {
      const run = await explore(box, library)
      ok(
        await run('resources', 'list'),
        /^a:\/\/text +text\/plain +Text\na:\/\/bytes +Bytes\na:\/\/row\/\{id\} +Row\n$/,
      )
      ok(await run('resources', 'read', 'a://text'), 'é\r\n\x1b[2Jend')
      assert.deepEqual([...ok(await run('resources', 'read', 'a://bytes')).bytes], [0, 255, 10, 128])
      failed(await run('resources', 'read', 'a://none'), /Resource not found/)
      assert.deepEqual(json(await run('list', '--json')), [])
    })

    scenario('prompts: values are strings, and required ones are checked', async (box) => {
      const run = await explore(box, library)
      box.write('note.txt', 'a\n')
      ok(await run('prompts', 'list'), 'greet(zip, note?)  Says hello\nchat()\n')
      ok(await run('prompts', 'get', 'greet', 'zip=123', 'note@=note.txt'), '{"zip":"123","note":"a\\n"}\n')
      ok(await run('prompts', 'get', 'chat'), '[user]\n{}\n[assistant]\nYes?\n')
      failed(await run('prompts', 'get', 'greet'), /missing required argument: zip/)
      assert.equal(JSON.parse((await run('prompts', 'get', 'gret', '--json')).stdout).error.code, 'UNKNOWN_PROMPT')
    })

    scenario('resources watch: prints each change of that resource alone, until Ctrl-C', async (box) => {
      const server = await box.puppet({...counter, revision})
      const {child, done, output} = box.start(['resources', 'watch', 'a://n/1', '-s', server.target, '-vv'])
      await until(() => /updated[^]*updated[^]*resources\/read/.test(output().stderr) && output().stdout.includes('2'))
      child.kill('SIGINT')
      const {status, stdout} = await done
      assert.deepEqual([status, stdout, server.received('resources/read').length], [130, '1\n2\n', 2])
      await until(() => server.received(revision < '2026' ? 'resources/unsubscribe' : 'notifications/cancelled').length)
    })

    scenario('resources watch: fails when the server goes away, or reports no changes', async (box) => {
      const server = await box.puppet({...counter, revision})
      const {done, output} = box.start(['resources', 'watch', 'a://n/1', '-s', server.target, '--json'])
      await until(() => output().stdout.split('\n').length > 2)
      process.kill(server.pids[0], 'SIGKILL')
      const {status, stdout} = await done
      assert.deepEqual([status, JSON.parse(stdout.split('\n')[1]).contents[0].text], [1, '2'])

      const still = await explore(box, revision < '2026' ? {capabilities: {resources: {}}} : counter)
      failed(await still('resources', 'watch', 'a://still'), /does not report changes/)
    })
  })

describe('what list leaves out', () => {
  scenario(
    'a tool for an app’s window, which --json marks, and all that the filter hides, which it says',
    async (box) => {
      const widget = {_meta: {ui: {visibility: ['app']}}, inputSchema: {type: 'object'}, name: 'widget'}
      const both = {...add, _meta: {ui: {visibility: ['app', 'model']}}, annotations: {readOnlyHint: true}}
      const {entry} = await box.puppet({tools: [both, widget]})
      box.write('~/.config/mcp-cli/config.json', {mcpServers: {none: {...entry, includeTools: ['other']}, open: entry}})
      ok(await box.run(['list', '-s', 'open']), 'add()  [read-only]\n')
      assert.deepEqual(json(await box.run(['list', '-s', 'open', '--json'])), [both, {...widget, appOnly: true}])
      assert.match(ok(await box.run(['list', '-s', 'none', '--json']), '[]\n').stderr, /2 tools, and the tool filter/)
      assert.match(ok(await box.run(['list', '--all'])).stderr, /^none: The server has 2 tools/)
    },
  )
})

describe('on a terminal', () => {
  scenario('a binary resource is described, and a server’s text cannot drive the screen', async function (box) {
    needs(this, 'script')
    const shown = async (script, ...words) => {
      const terminal = box.terminal([...words, '-s', (await box.puppet(script)).target])
      assert.equal(await terminal.exited(), 0)
      assert.ok(!terminal.raw.includes('\x1b[2J'))
      return terminal.text
    }
    assert.equal(
      await shown(library, 'resources', 'read', 'a://bytes'),
      '[resource: a://bytes, application/zip, 4 bytes]\n',
    )
    assert.match(await shown(library, 'resources', 'read', 'a://text'), /end\n$/)
    const tools = [{description: `\x1b[2J\nfake() ${'x'.repeat(500)}`, name: 't'}]
    assert.match(await shown({tools}, 'list'), /^TOOL +DESCRIPTION\nt\(\) .{100,116}\n$/)
    assert.match(await shown({tools}, 'describe', 't'), /Call it/)
  })
})

bothWays('list --all', (scenario) => {
  scenario('searches every trusted server, and one that fails hides nothing', async (box) => {
    const [own, cursor, project] = await Promise.all([[add], [forecast], [add]].map((tools) => box.puppet({tools})))
    const mcpServers = {dead: {args: ['-e', '0'], command: 'node'}, off: {...own.entry, disabled: true}, a: own.entry}
    box.write('~/.config/mcp-cli/config.json', {mcpServers})
    box.write('~/.cursor/mcp.json', {mcpServers: {a: cursor.entry}})
    box.write('~/.claude.json', {mcpServers: {a: own.entry}})
    box.write('.mcp.json', {mcpServers: {theirs: project.entry}})

    const run = await box.run(['list', '--all'])
    assert.match(run.stdout, /^a +add\(\)\ncursor:a +forecast\(.*\n$/)
    assert.match(run.stderr, /servers trust: theirs[^]*dead: /)
    assert.deepEqual([run.status, project.pids], [1, []])
    ok(await box.run(['servers', 'remove', 'dead']))
    assert.deepEqual(json(await box.run(['list', 'weather', '--all', '--json'])), [{...forecast, server: 'cursor:a'}])
    failed(await box.run(['list', '--all', '-H', 'Authorization: x']), /--all/, 2)
  })

  scenario('runs them side by side', async (box) => {
    // None answers until all have started.
    const start = async ({sleep}) => {
      const {readdirSync, writeFileSync} = await import('node:fs')
      writeFileSync(`${process.pid}.up`, '')
      while (readdirSync('.').filter((name) => name.endsWith('.up')).length < 3) await sleep(20)
    }
    const mcpServers = {}
    for (const name of 'abc') mcpServers[name] = (await box.puppet({start, tools: [add]})).entry
    ok(await box.run(['list', '--all', '-c', box.write('c.json', {mcpServers})]), 'a  add()\nb  add()\nc  add()\n')
  })
})
