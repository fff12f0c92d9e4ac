import assert from 'node:assert/strict'
import {existsSync, readdirSync, rmSync, utimesSync} from 'node:fs'
import {join} from 'node:path'

import {CliError} from '../../src/errors.js'
import {rememberList} from '../../src/lists/cache.js'
import {searchableTools} from '../../src/search/tools.js'
import {applyOverrides} from '../../src/servers/server.js'
import {memoryContext} from '../lists/memory.js'
import {isRunning, until} from '../support/processes.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

const configure = (box, mcpServers) => box.write('~/.config/mcp-cli/config.json', {mcpServers})

describe('the tools that search sees', () => {
  function age(box, hours) {
    const [folder, time] = [join(box.home, '.cache/mcpcli/completion'), Date.now() / 1000 - hours * 3600]
    for (const name of readdirSync(folder)) utimesSync(join(folder, name), time, time)
  }

  /** `offered` is what the server would answer now. Gives the names found, whether it was asked, and the warnings. */
  async function search(box, offered, {filter, isRefresh = false} = {}) {
    const context = memoryContext(box)
    const server = applyOverrides({entry: {command: 'x'}, filter, isKnown: true, name: 'mine'}, {}, context)
    let isAsked = false
    const fetch = async () => {
      isAsked = true
      if (offered instanceof Error) throw offered
      await rememberList(context, server, 'tools', offered)
      return offered
    }
    const tools = await searchableTools(context, server, {fetch, isRefresh, retryLine: () => 'RETRY'})
    return [tools.map(({name}) => name).join(), isAsked, context.printed.stderr]
  }

  scenario('come from the cache for a day, through the filter of the day', async (box) => {
    const first = [{annotations: {readOnlyHint: true}, name: 'peek'}, {name: 'wipe'}]
    assert.deepEqual(await search(box, first), ['peek,wipe', true, ''])
    age(box, 23)
    assert.deepEqual(await search(box, [], {filter: {isReadOnly: true}}), ['peek', false, ''])
    assert.deepEqual(await search(box, [], {filter: {denied: ['p*']}}), ['wipe', false, ''])
    age(box, 25)
    assert.deepEqual(await search(box, [{name: 'new'}]), ['new', true, ''])
    assert.deepEqual(await search(box, [{name: 'newer'}], {isRefresh: true}), ['newer', true, ''])
  })

  scenario('a server that fails is named each time, tried only after a while, and keeps its old list', async (box) => {
    await search(box, [{name: 'old'}])
    age(box, 25)
    const failure = new CliError('CONFIG', 'No key.', 'Set it.')
    const warning = 'Warning: mine: No key. Set it. Its earlier list is searched.\n'
    assert.deepEqual(await search(box, failure), ['old', true, warning])
    const [names, isAsked, stderr] = await search(box, failure)
    assert.deepEqual([names, isAsked], ['old', false])
    assert.match(stderr, /mine: .*No key\.[^]*RETRY/)
    assert.equal((await search(box, failure, {isRefresh: true}))[1], true)
    age(box, 25)
    assert.deepEqual(await search(box, [{name: 'new'}]), ['new', true, ''])
  })
})

describe('mcpcli search', () => {
  scenario('ranks every trusted server, marks its tools, and leaves none running', async (box) => {
    const description = 'Tells the weather. From a satellite.'
    const sky = await box.puppet({
      tools: [
        {annotations: {readOnlyHint: true}, description, inputSchema: {properties: {city: {}}}, name: 'weather'},
        {_meta: {ui: {visibility: ['app']}}, name: 'weather_widget'},
      ],
    })
    const god = await box.puppet({tools: [{annotations: {destructiveHint: true}, description, name: 'storm'}]})
    const [broken, cloned] = [await box.puppet({start: () => process.exit(1)}), await box.puppet({})]
    configure(box, {broken: broken.entry, god: god.entry, sky: {...sky.entry, keepAlive: 60}})
    box.write('.mcp.json', {mcpServers: {cloned: cloned.entry}})
    ok(await box.run(['list', '-s', 'god']))

    const lines =
      'sky  weather(city?)  [read-only] Tells the weather.\ngod  storm()         [destructive] Tells the weather.\n'
    const run = ok(await box.run(['search', 'the weather?'], {env: {MCPCLI_KEEP_ALIVE: '60'}}), lines)
    assert.match(run.stderr, /cloned[^]*broken: /)
    await until(() => !sky.pids.some(isRunning))
    const starts = () => [sky, god, broken, cloned].map(({pids}) => pids.length)
    const before = starts()
    ok(await box.run(['search', 'weather'], {cwd: box.home}), lines)
    assert.deepEqual(json(await box.run(['search', 'weather', '--json'])), [
      {description, name: 'weather', readOnly: true, server: 'sky'},
      {description, destructive: true, name: 'storm', server: 'god'},
      {appOnly: true, description: '', name: 'weather_widget', server: 'sky'},
    ])
    ok(await box.run(['search', 'weather', '--limit', '1', '--read-only']), /^sky .*\n$/)
    assert.deepEqual(starts(), [1, 1, before[2], 0])
    ok(await box.run(['search', 'weather', '-s', 'god', '--refresh']), /^god .*\n$/)
    assert.deepEqual(starts(), [1, 2, before[2], 0])
    failed(await box.run(['search', 'weather', '-H', 'Authorization: x']), /for one server/, 2)
  })

  scenario('runs an entry’s command only to start its server', async (box) => {
    const {entry} = await box.puppet({tools: [{name: 'weather'}]})
    const ran = join(box.cwd, 'ran')
    box.write('token.cjs', `require('fs').appendFileSync(${JSON.stringify(ran)}, 'x'); console.log('token')`)
    configure(box, {mine: {...entry, env: {TOKEN: `\${cmd:node ${join(box.cwd, 'token.cjs')}}`}}})
    ok(await box.run(['search', 'weather']), /weather/)
    rmSync(ran)
    for (const words of [[], ['-s', 'mine']]) ok(await box.run(['search', 'weather', ...words]), /weather/)
    assert.ok(!existsSync(ran))
  })
})
