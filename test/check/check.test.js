import assert from 'node:assert/strict'
import {join} from 'node:path'

import {json, ok, ROOT, scenario} from '../support/sandbox.js'

const object = (properties, rest) => ({properties, type: 'object', ...rest})
const tool = (rest) => ({description: 'Does a thing.', name: 't', ...rest})
const withSchema = (...parts) => ({tools: [tool({inputSchema: object(...parts)})]})
const text = {description: 'Some text', type: 'string'}

/** Each has exactly one fault: the script, the rule, and what the place and message must say. */
const ERRORS = {
  'a banner on stdout': [
    {start: () => console.log('Ready!\n{"level":"info"}')},
    'stdout-noise',
    /stdout 2 lines .*Ready!/,
  ],
  'a null where a field should be absent': [
    {on: {'tools/list': () => ({nextCursor: null, tools: []})}},
    'invalid-message',
    /reply to tools\/list nextCursor/,
  ],
  '"error": null beside a result': [
    {
      on: {
        'tools/list': (_, peer, {id}) =>
          peer.raw(JSON.stringify({error: null, id, jsonrpc: '2.0', result: {tools: []}})),
      },
    },
    'invalid-message',
    /"error"/,
  ],
  'no serverInfo': [
    {on: {initialize: () => ({capabilities: {tools: {}}, protocolVersion: '2025-06-18'})}},
    'invalid-message',
    /initialize serverInfo/,
  ],
  'a modern result with no resultType': [
    {
      on: {'tools/list': (_, peer) => peer.rawResult('{"tools":[],"ttlMs":0,"cacheScope":"private"}')},
      revision: '2026-07-28',
    },
    'invalid-message',
    /resultType/,
  ],
  'a log message with no level': [
    {on: {'tools/list': (_, peer) => (peer.notify('notifications/message', {data: 'x'}), {tools: []})}},
    'invalid-message',
    /notifications\/message params.level/,
  ],
  'a tool with no name': [{tools: [tool(), tool({name: undefined})]}, 'invalid-message', /tool number 2 name/],
  'an input schema that is no object': [
    {tools: [tool({inputSchema: {type: 'string'}})]},
    'invalid-message',
    /tool t inputSchema.type/,
  ],
  'a name given twice, on two pages': [
    {
      on: {
        'tools/list': ({cursor}) => ({
          nextCursor: cursor ? undefined : 'b',
          tools: [{description: cursor ?? 'a', inputSchema: {type: 'object'}, name: 't'}],
        }),
      },
    },
    'duplicate-name',
    /tool t/,
  ],
  'a name with a space': [{tools: [tool({name: 'do it'})]}, 'invalid-name', /tool do it/],
  'an unknown type': [withSchema({a: {...text, type: 'text'}}), 'invalid-schema', /inputSchema .*properties\/a\/type/],
  'a dangling reference': [
    {tools: [tool({outputSchema: object({a: {$ref: '#/$defs/gone'}})})]},
    'invalid-schema',
    /outputSchema .*gone/,
  ],
  'a foreign pattern': [withSchema({a: {...text, pattern: '(?P<x>.)'}}), 'invalid-schema', /regular expression/],
  'a nested required property that is not declared': [
    withSchema({rows: {description: 'Rows', items: object({a: text}, {required: ['b']}), type: 'array'}}),
    'undeclared-required',
    /rows\.0\.b is required/,
  ],
  'a cursor that loops': [
    {
      on: {
        'tools/list': () => ({
          nextCursor: 'same',
          tools: [{description: 'x', inputSchema: {type: 'object'}, name: 't'}],
        }),
      },
    },
    'cursor-loop',
    /"same"/,
  ],
  'a declared list that fails': [{capabilities: {prompts: {}, tools: {}}}, 'list-failed', /prompts\/list .*-32601/],
  'tools without the capability': [{capabilities: {}, tools: [tool()]}, 'undeclared-capability', /lists tools/],
}

const WARNINGS = {
  'a name that models refuse': [{tools: [tool({name: 'files.read'})]}, 'unportable-name', /files\.read/],
  'a default that breaks its schema': [
    withSchema(
      {'a/b': {...text, default: 'x'}, size: {$ref: '#/$defs/size', default: 'XL', description: 'Size'}},
      {$defs: {size: {enum: ['S', 'M']}}},
    ),
    'invalid-default',
    /default of size, "XL"/,
  ],
  'a default that breaks a draft-07 schema': [
    withSchema(
      {n: {default: null, description: 'N', type: 'integer'}},
      {$schema: 'http://json-schema.org/draft-07/schema#'},
    ),
    'invalid-default',
    /default of n, null, does not fit: must be integer/,
  ],
  'a tool with no description': [{tools: [tool({description: ' '})]}, 'missing-description', /tool t The tool/],
  'an argument with no description': [withSchema({a: text, b: {type: 'string'}}), 'missing-description', /for b\./],
  'a server that stays': [{start: () => void setInterval(() => {}, 1000)}, 'lingering-server', /input/],
}

describe('check', () => {
  for (const [severity, cases] of Object.entries({error: ERRORS, warning: WARNINGS}))
    for (const [title, [script, rule, pattern]] of Object.entries(cases))
      scenario(`${severity}: ${title}`, async (box) => {
        const server = await box.puppet(script)
        const run = await box.run(['check', '-s', server.target, '--json'])
        const {findings} = JSON.parse(run.stdout)
        assert.deepEqual(
          findings.map((found) => [found.severity, found.rule]),
          [[severity, rule]],
          run.stdout,
        )
        assert.match(`${findings[0].place} ${findings[0].message}`, pattern)
        assert.equal(run.status, severity === 'error' ? 1 : 0)
        assert.deepEqual(server.calls, [])
      })

  scenario('error: an unsound x-mcp-header', async (box) => {
    const server = await box.puppet(
      {...withSchema({a: {...text, 'x-mcp-header': 'no spaces'}}), revision: '2026-07-28'},
      'http',
    )
    const run = await box.run(['check', '-s', server.target])
    assert.match(run.stdout, /^error .*no spaces.*\[invalid-header-mark\]\n {2}Fix: /)
    assert.equal(run.status, 1)
  })

  scenario('warning: a probe that gets no reply', async (box) => {
    const http = (_, response, message) => message?.method === 'server/discover' && response.writeHead(202).end()
    const {target} = await box.puppet({http}, 'http')
    ok(await box.run(['check', '-s', target]), /^warning server\/discover: .*no JSON-RPC reply.*\[unanswered-probe\]/)
  })

  scenario('--strict fails on a warning', async (box) => {
    const {target} = await box.puppet({tools: [{name: 't'}]})
    ok(
      await box.run(['check', '-s', target]),
      /^warning tool t: .*\n {2}Fix: .*\nStarted in \d+ ms on revision 2025-11-25; 1 tool in 46 bytes. 0 errors, 1 warning.\n$/,
    )
    assert.equal((await box.run(['check', '-s', target, '--strict'])).status, 1)
  })

  scenario('a sound server has no finding, on any transport and revision', async (box) => {
    const recursive = withSchema({kids: {default: [], description: 'Kids', items: {$ref: '#'}, type: 'array'}})
    for (const [transport, revision] of [
      ['stdio'],
      ['sse'],
      ['http'],
      ['stdio', '2026-07-28'],
      ['http', '2026-07-28'],
    ]) {
      const {target} = await box.puppet({...recursive, revision}, transport)
      assert.deepEqual(
        json(await box.run(['check', '-s', target, '--strict', '--json', '--keep-alive', '60'])).findings,
        [],
      )
    }
    assert.deepEqual(json(await box.run(['sessions', 'list', '--json'])), [])
  })

  scenario('the reference servers and demo give no error', async (box) => {
    const reference = (name) => `node '${join(ROOT, 'node_modules/@modelcontextprotocol', name, 'dist/index.js')}'`
    for (const target of [reference('server-everything'), `${reference('server-filesystem')} .`, 'demo'])
      assert.ok(json(await box.run(['check', '-s', target, '--json'])).toolCount > 4)
  })
})
