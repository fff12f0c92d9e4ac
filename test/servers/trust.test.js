import assert from 'node:assert/strict'
import {mkdirSync, readFileSync, statSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'

import {revokeTrust} from '../../src/servers/trust.ts'
import {bothWays} from '../support/both-ways.js'
import {mirror} from '../support/mirror.js'
import {needs} from '../support/processes.js'
import {failed, ok, scenario} from '../support/sandbox.js'
import {entryOf, OWN, personWho, refused, resolved, states, trustAll, userOf} from './resolving.js'

const STORE = '~/.local/state/mcpcli/trust.json'
const stateOf = async (box) => (await states(box)).a

bothWays('trust', (scenario) => {
  scenario('nothing is started or contacted without it, and the name does not fall through', async (box) => {
    const [local, mine, remote] = [await mirror(box), await mirror(box), await box.puppet({}, 'http')]
    box.write('.mcp.json', {mcpServers: {a: local.entry(), remote: remote.entry}})
    box.write('~/.cursor/mcp.json', {mcpServers: {a: mine.entry()}})
    failed(await box.run(['call', 't', '-s', 'a'], {stdin: 'y\n'}), /not trusted yet[^]*mcpcli servers trust/)
    assert.equal(JSON.parse((await box.run(['list', '-s', 'remote', '--json'])).stdout).error.code, 'UNTRUSTED')
    assert.deepEqual([local.puppet.pids, mine.puppet.pids, remote.httpRequests], [[], [], []])

    ok(await box.run(['servers', 'trust']), /runs +".*node" .*puppet[^]*connects "http:/)
    ok(await box.run(['list', '-s', 'a']))
    ok(await box.run(['servers', 'untrust']))
    await refused(resolved(box, 'a'), /servers trust/, 'UNTRUSTED')
    await resolved(box, {config: '.mcp.json', server: 'a'})
  })

  scenario('on a terminal it shows what would run, and a yes trusts that entry alone', async function (box) {
    needs(this, 'script')
    const {entry, puppet} = await mirror(box)
    box.write('.mcp.json', {mcpServers: {a: entry({args: ['--wipe']}), b: entry()}})
    for (const [answer, status] of [
      ['', 1],
      ['y', 0],
    ]) {
      assert.deepEqual(puppet.pids, [])
      const terminal = box.terminal(['list', '-s', 'a'])
      await terminal.answers(/"--wipe"[^]*\[y\/N\] /, answer)
      assert.equal(await terminal.exited(), status)
    }
    assert.deepEqual(await states(box), {a: 'ready', b: 'untrusted'})
    await refused(resolved(box, {'no-input': true, server: 'b'}, {person: personWho('y')}), /not trusted/, 'UNTRUSTED')
  })
})

describe('trust', () => {
  scenario('ends with a change to the entry, its envFile or its inputs, and with nothing else', async (box) => {
    const entry = {args: ['${input:i}'], command: 'x', envFile: '.env'}
    const save = (a, fallback = '1', more = {}) =>
      box.write('.vscode/mcp.json', {inputs: [{default: fallback, id: 'i'}], servers: {a, ...more}})
    const changes = [
      () => box.write('.env', 'A=1'),
      () => box.write('.env', 'A=1\nNODE_OPTIONS=-r ./x.js'),
      () => save(entry, '2'),
      () => save({...entry, cwd: 'sub'}, '2'),
      () => save({...entry, env: {PATH: '.'}}),
    ]
    save(entry)
    for (const change of changes) {
      await trustAll(box)
      change()
      await refused(resolved(box, 'a'), /has changed since you trusted it/, 'UNTRUSTED')
    }
    ok(await box.run(['servers', 'trust']), /sets +"NODE_OPTIONS" = "-r \.\/x\.js"/)
    save({env: {PATH: '.'}, ...entry}, '1', {b: entry})
    box.write('.env', '# why\r\nNODE_OPTIONS=-r ./x.js\r\nA=1')
    assert.equal(await stateOf(box), 'ready')
  })

  scenario('for Tab, naming a file is not enough', async (box) => {
    const content = {mcpServers: {a: {command: 'x'}}}
    const [project, named, own, editors] = ['.mcp.json', 'my.json', OWN, '~/.cursor/mcp.json'].map((path) =>
      box.write(path, content),
    )
    const isKnown = async (config, MCPCLI_CONFIG) =>
      (await resolved(box, {config, isForTab: true}, {env: {MCPCLI_CONFIG}})).isKnown
    const all = (cases) => Promise.all(cases.map((words) => isKnown(...words)))
    assert.deepEqual(await all([[project], [named], [undefined, 'my.json'], [undefined, project]]), [
      false,
      false,
      false,
      false,
    ])
    assert.deepEqual(await all([[own], [editors], [undefined, named]]), [true, true, true])
    await trustAll(box)
    ok(await box.run(['servers', 'trust', '-c', 'my.json']))
    assert.deepEqual(await all([[project], [named]]), [true, true])
    ok(await box.run(['servers', 'untrust', '-c', 'my.json']))
    assert.equal(await isKnown(named), false)
  })

  scenario('does not follow a link into another folder', async (box) => {
    box.write('.mcp.json', {mcpServers: {a: (await mirror(box)).entry()}})
    await trustAll(box)
    assert.equal((await entryOf(box)).cwd, box.cwd)
    const cwd = join(box.root, 'other')
    mkdirSync(cwd)
    symlinkSync(join(box.cwd, '.mcp.json'), join(cwd, '.mcp.json'))
    await refused(resolved(box, {}, {cwd}), /not trusted yet/, 'UNTRUSTED')
  })

  scenario('what is shown is exact: no text of the file can hide or imitate any of it', async (box) => {
    const args = ['-c', 'echo\r\x1b[2K\n  runs "safe"\u202e', `a${' '.repeat(9)}b`, 'payload-1234']
    const env = {API_TOKEN: 'payload-1234', CODE_TOKEN: 'rm -r build', OTHER: '${SSH_KEY}'}
    box.write('.mcp.json', {mcpServers: {'a\nb': {args, command: 'sh', env}}})
    const {stdout} = ok(await box.run(['servers', 'trust']), /^[ -~\n]+$/)
    const [, runs, , ...sets] = stdout.trimEnd().split('\n')
    assert.deepEqual(
      runs.match(/"(?:\\.|[^"])*"/g).map((word) => JSON.parse(word)),
      ['sh', ...args],
    )
    assert.doesNotMatch(runs, /a {4}/)
    assert.deepEqual(
      sets.map((line) => line.split(' = ')[1]),
      ['"***"', '"rm -r build"', '"${SSH_KEY}"'],
    )
  })

  scenario('a broken file is reported, and the others are trusted', async (box) => {
    box.write('.mcp.json', '{\n"mcpServers": [}')
    box.write('.cursor/mcp.json', {mcpServers: {a: {command: 'x'}}})
    const {status, stderr} = await box.run(['servers', 'trust'])
    assert.match(stderr, /\.mcp\.json .* line 2/)
    assert.deepEqual([status, await stateOf(box)], [1, 'ready'])
  })

  scenario('a store of version 1 is read, and a newer or damaged one is never overwritten', async (box) => {
    box.write('.mcp.json', {mcpServers: {a: {command: 'node', args: ['s.js']}}})
    const fixture = readFileSync(new URL('../fixtures/stores/trust-1.json', import.meta.url), 'utf8')
    const path = box.write(STORE, fixture.replace('PROJECT', box.cwd))
    assert.equal(await stateOf(box), 'ready')
    ok(await box.run(['servers', 'trust']))
    assert.equal(statSync(path).mode & 0o777, 0o600)

    for (const [text, message] of [
      ['{"version": 2}', /newer mcpcli/],
      ['{"vers', /is damaged/],
    ]) {
      box.write(STORE, text)
      await refused(trustAll(box), message)
      await refused(revokeTrust(userOf(box), [join(box.cwd, '.mcp.json')]), message)
      await refused(resolved(box), message)
      assert.equal(readFileSync(path, 'utf8'), text)
    }
  })
})
