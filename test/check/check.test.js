import assert from 'node:assert/strict'
import {join} from 'node:path'

import {failed, json, ok, ROOT, scenario} from '../support/sandbox.js'

const tool = (rest) => ({description: 'Does a thing.', name: 't', ...rest})

/** Each server has exactly one fault: its script, the rule, and what the place and message must say. */
const ERRORS = {
  'a banner on stdout': [
    {start: () => console.log('Ready!\n{"level":"info"}')},
    'stdout-noise',
    /stdout 2 lines .*Ready!/,
  ],
  'a modern result with no resultType': [
    {
      on: {'tools/list': (_, peer) => peer.rawResult('{"tools":[],"ttlMs":0,"cacheScope":"private"}')},
      revision: '2026-07-28',
    },
    'invalid-message',
    /resultType/,
  ],
  'a name given twice, on two pages': [
    {
      on: {
        'tools/list': ({cursor}) => ({
          nextCursor: cursor ? undefined : 'b',
          tools: [{description: 'x', inputSchema: {type: 'object'}, name: 't'}],
        }),
      },
    },
    'duplicate-name',
    /tool t/,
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
  'a bad template': [
    {
      capabilities: {resources: {}},
      on: {
        'resources/list': () => ({resources: []}),
        'resources/templates/list': () => ({resourceTemplates: [{name: 'n', uriTemplate: 'x://{'}]}),
      },
    },
    'invalid-template',
    /template x:/,
  ],
  'a declared list that fails': [{capabilities: {prompts: {}, tools: {}}}, 'list-failed', /prompts\/list .*-32601/],
  'tools without the capability': [{capabilities: {}, tools: [tool()]}, 'undeclared-capability', /lists tools/],
  'an answer to a notification': [
    {on: {'notifications/initialized': (_, peer) => peer.fail(-32601, 'No')}},
    'answered-notification',
    /notifications\/initialized .*-32601/,
  ],
  'an unsound x-mcp-header': [
    {
      revision: '2026-07-28',
      tools: [
        tool({
          inputSchema: {properties: {a: {description: 'A', type: 'string', 'x-mcp-header': 'a b'}}, type: 'object'},
        }),
      ],
    },
    'invalid-header-mark',
    /tool t .*no spaces/,
    'http',
  ],
}

const WARNINGS = {
  'a misspelt cursor': [
    {on: {'tools/list': () => ({next_cursor: 'b', tools: []})}},
    'misspelt-keyword',
    /"nextCursor"/,
  ],
  'a probe that gets no reply': [
    {http: (_, response, message) => message?.method === 'server/discover' && response.writeHead(202).end()},
    'unanswered-probe',
    /server\/discover .*no JSON-RPC reply/,
    'http',
  ],
}

const check = (box, {target}, ...flags) => box.run(['check', '-s', target, ...flags])
const findingsOf = ({stdout}) => JSON.parse(stdout).findings

describe('check', () => {
  for (const [severity, cases] of Object.entries({error: ERRORS, warning: WARNINGS}))
    for (const [title, [script, rule, pattern, transport]] of Object.entries(cases))
      scenario(`${severity}: ${title}`, async (box) => {
        const server = await box.puppet(script, transport)
        const run = await check(box, server, '--json')
        const findings = findingsOf(run)
        assert.deepEqual(
          findings.map((found) => [found.severity, found.rule]),
          [[severity, rule]],
          run.stdout,
        )
        assert.match(`${findings[0].place} ${findings[0].message}`, pattern)
        assert.deepEqual([run.status, run.stderr, server.calls], [severity === 'error' ? 1 : 0, '', []])
      })

  scenario('waits for a ping and for the exit, and no longer', async (box) => {
    const scripts = [{on: {ping: (_, peer) => peer.hang()}}, {start: () => void setInterval(() => {}, 1000)}]
    const runs = await Promise.all(scripts.map(async (script) => check(box, await box.puppet(script), '--json')))
    assert.deepEqual(
      runs.map((run) => [run.status, ...findingsOf(run).map(({rule}) => rule)]),
      [
        [1, 'unanswered-ping'],
        [0, 'lingering-server'],
      ],
    )
  })

  scenario('a cursor that repeats while pages bring new tools is no fault', async (box) => {
    const list = () => {
      const page = (globalThis.page = (globalThis.page ?? 0) + 1)
      return {
        nextCursor: page < 4 ? 'same' : undefined,
        tools: [{description: 'x', inputSchema: {type: 'object'}, name: `t${page}`}],
      }
    }
    const {findings, toolCount} = json(await check(box, await box.puppet({on: {'tools/list': list}}), '--json'))
    assert.deepEqual([findings, toolCount], [[], 4])
  })

  scenario('says a shared fault once, names the largest tools, and takes --strict and --ignore', async (box) => {
    const server = await box.puppet({tools: [{name: 'a'}, {name: 'b', title: 'x'.repeat(80)}]})
    const {stdout} = ok(await check(box, server))
    assert.deepEqual(stdout.replace(/\d+ ms/, 'N ms').split('\n'), [
      'warning tool a; tool b: The tool has no description. [missing-description]',
      '  Fix: Add one: it is all that a model has to go by.',
      'Largest tools: b (135 bytes, 74%), a (44 bytes, 24%).',
      'Started in N ms on revision 2025-11-25; 2 tools in 182 bytes. 0 errors, 2 warnings.',
      '',
    ])
    assert.equal((await check(box, server, '--strict')).status, 1)
    ok(await check(box, server, '--strict', '--ignore', 'missing-description'), /0 errors, 0 warnings/)
    failed(await check(box, server, '--ignore', 'missing-descripton'), /Did you mean missing-description/, 2)
  })

  scenario('names no tool that a guard hides', async (box) => {
    const server = await box.puppet({tools: [tool({annotations: {readOnlyHint: true}}), {name: 'wipe all'}]})
    assert.doesNotMatch(ok(await check(box, server, '--read-only'), /1 tool in/).stdout, /wipe/)
  })

  scenario('keeps its verdict when the reader has left', async (box) => {
    const {child, done} = box.start(['check', '-s', (await box.puppet({tools: [tool({name: 'a b'})]})).target])
    child.stdout.destroy()
    assert.equal((await done).status, 1)
  })

  scenario('a sound server has no finding on any transport and revision, and is never kept', async (box) => {
    for (const [transport, revision] of [
      ['stdio'],
      ['sse'],
      ['http'],
      ['stdio', '2026-07-28'],
      ['http', '2026-07-28'],
    ]) {
      const server = await box.puppet({revision, tools: [tool()]}, transport)
      assert.deepEqual(json(await check(box, server, '--strict', '--json', '--keep-alive', '60')).findings, [])
    }
    assert.deepEqual(json(await box.run(['sessions', 'list', '--json'])), [])
    assert.doesNotMatch(ok(await box.run(['check', '--help']), /--ignore/).stdout, /keep-alive/)
  })

  scenario('the reference servers and demo give no error', async (box) => {
    const reference = (name) => `node '${join(ROOT, 'node_modules/@modelcontextprotocol', name, 'dist/index.js')}'`
    for (const target of [reference('server-everything'), `${reference('server-filesystem')} .`, 'demo'])
      assert.ok(json(await check(box, {target}, '--json')).toolCount > 4)
  })
})
