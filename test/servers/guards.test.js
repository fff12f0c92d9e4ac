import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'

import {enforceLock} from '../../src/cli/lock.ts'
import {serverFromEntry} from '../../src/servers/resolve.ts'
import {mirror} from '../support/mirror.js'
import {ok, scenario} from '../support/sandbox.js'
import {entryOf, OWN, refused, resolved, states, userOf, write} from './resolving.js'

const locked = (work) => refused(work, /is not allowed under a locked config/, 'LOCKED')

describe('an entry’s guards', () => {
  scenario('a near miss, or another program’s word, breaks the entry and is spelt out', async (box) => {
    const slips = {
      disabled: ['Disabled', 'disable', 'disbaled', 'isDisabled'],
      enabled: ['Enabled', 'enable', 'isActive'],
      excludeTools: [
        'excludedTools',
        'exclude_tools',
        'exclude-tool',
        'disallowedTools',
        'deny',
        'exclude',
        'hiddenTools',
        'DisabledTools',
      ],
      includeTools: ['tools', 'includedTools', 'allowedTools', 'enabledTools', 'allow', 'include', 'toolAllowlist'],
      locked: ['locked'],
      readOnly: ['readonly', 'read_only', 'read-only', 'isReadOnly'],
    }
    for (const [guard, keys] of Object.entries(slips))
      for (const key of keys)
        await refused(serverFromEntry(userOf(box), {command: 'x', [key]: true}), new RegExp(`"${key}"[^]*"${guard}"`))
  })

  scenario('other unknown keys go to the transport', async (box) => {
    const others = {alwaysAllow: [], autoApprove: [], includeTags: [], region: 'north', table: 't', tool: 'x'}
    assert.deepEqual((await serverFromEntry(userOf(box), {command: 'x', ...others})).entry, {command: 'x', ...others})
  })

  scenario('every list holds when there are several', async (box) => {
    const lists = {disabledTools: ['c'], enabled_tools: ['get_a', 'put'], excludeTools: ['d'], includeTools: ['get_*']}
    const {filter} = await serverFromEntry(userOf(box), {command: 'x', ...lists})
    assert.deepEqual([filter.allowed, filter.denied], [['get_a'], ['d', 'c']])
  })

  scenario('read-only comes from the flag, the variable or the entry, and none lifts another', async (box) => {
    write(box, 'mcpcli', {open: {command: 'x', readOnly: false}, safe: {command: 'x', readOnly: true}})
    write(box, 'cursor', {theirs: {command: 'x', readOnly: true}, typo: {command: 'x', readOnly: 'yes'}})
    const isReadOnly = async (flags, MCPCLI_READ_ONLY) =>
      (await resolved(box, flags, {env: {MCPCLI_READ_ONLY}})).filter?.isReadOnly === true
    for (const off of [undefined, '', '0', 'false']) assert.equal(await isReadOnly('open', off), false)
    for (const on of ['1', 'true', 'please']) assert.equal(await isReadOnly('demo', on), true)
    for (const flags of ['safe', 'theirs', {'read-only': true, server: 'open'}]) assert.ok(await isReadOnly(flags, '0'))
    await refused(resolved(box, 'typo'), /true or false for "readOnly"/)
  })

  scenario('the guards of a nested mcpcli pass every filter', async (box) => {
    write(box, 'codex', {a: {command: 'x', env: {MCPCLI_READ_ONLY: '0'}}})
    const env = {MCPCLI_READ_ONLY: '1', MCPCLI_SERVE_CHAIN: 'a', MCPCLI_SERVER: 'a'}
    const passed = (await entryOf(box, {env: ['MCPCLI_SERVE_CHAIN=']}, {env})).env
    assert.deepEqual([passed.MCPCLI_READ_ONLY, passed.MCPCLI_SERVE_CHAIN, passed.MCPCLI_SERVER], ['1', 'a', undefined])
  })
})

describe('a locked config', () => {
  const lock = (box, path = OWN) => box.write(path, {locked: true, mcpServers: {mine: {command: 'x'}}})

  scenario('gives its own servers as they are written, and no other', async (box) => {
    lock(box)
    write(box, 'cursor', {theirs: {command: 'x'}})
    box.write('s.js', '')
    for (const flags of [{}, 'mine', 'mcpcli:mine']) assert.equal((await entryOf(box, flags)).command, 'x')
    for (const server of ['theirs', 'cursor:theirs', 'demo', 's.js', 'node s.js', 'node', 'http://127.0.0.1:1/'])
      assert.doesNotMatch(await locked(resolved(box, server)), /config\.json|"locked"|unlock/)
    for (const flags of [{env: ['A=1']}, {header: ['A: 1']}, {root: ['.']}, {transport: 'sse'}])
      await locked(resolved(box, flags))
    await locked(serverFromEntry(userOf(box), {command: 'x'}))
    assert.deepEqual(await states(box), {mine: 'ready'})
  })

  scenario('that is the user’s own, or MCPCLI_CONFIG, refuses another', async (box) => {
    const config = box.write('open.json', {mcpServers: {other: {command: 'y'}}})
    const env = {MCPCLI_CONFIG: lock(box, 'locked.json')}
    await locked(resolved(box, {config}, {env}))
    assert.ok((await resolved(box, {config: './locked.json'}, {env})).isLocked)
    const own = lock(box)
    await locked(resolved(box, {config}))
    await locked(resolved(box, {}, {env: {MCPCLI_CONFIG: config}}))
    assert.ok((await resolved(box, {config: own})).isLocked)
  })

  scenario('holds when it is broken, misspelt or badly saved', async (box) => {
    const texts = [
      '{"locked": true, "mcpServers": {',
      '{"Locked": true}',
      Buffer.from('{"locked": true} // é', 'latin1'),
    ]
    for (const text of texts) {
      box.write(OWN, text)
      await refused(resolved(box, 'node s.js'), /config\.json/)
      await locked(enforceLock(userOf(box), 'plugins:install', []))
    }
    box.write(OWN, {locked: 'yes'})
    await locked(resolved(box, 'demo'))
  })

  scenario('accepts only the commands and flags that are marked safe', async (box) => {
    const attempt = (id, flags = [], config = 'locked.json') => enforceLock(userOf(box), id, flags, config)
    await attempt('servers:add', ['force'])
    lock(box, 'locked.json')
    await attempt('call', ['server', 'json', 'read-only', 'session'])
    await attempt('list', ['all'])
    for (const id of ['servers:add', 'servers:remove', 'servers:trust', 'plugins:link', 'brand:new'])
      await locked(attempt(id))
    for (const flag of ['env', 'output', 'save', 'record', 'port', 'brand-new']) await locked(attempt('call', [flag]))
  })

  scenario('holds through the executable', async (box) => {
    const path = box.write(OWN, {locked: true, mcpServers: {mine: (await mirror(box)).entry()}})
    const before = readFileSync(path, 'utf8')
    ok(await box.run(['call', 't']))
    for (const words of [
      ['call', 't', '--save', 'out'],
      ['servers', 'remove', 'mine'],
    ])
      assert.equal(JSON.parse((await box.run([...words, '--json'])).stdout).error.code, 'LOCKED')
    assert.equal(readFileSync(path, 'utf8'), before)
  })
})
