// What a handle stores, and who may use it.
import assert from 'node:assert/strict'
import {cpSync, readdirSync, rmSync, utimesSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'

import {listTasks} from '../../src/detached/list.ts'
import {Guard, originOf, resolveAgain} from '../../src/detached/origin.ts'
import {TaskStore} from '../../src/detached/store.ts'
import {stringifyJson} from '../../src/json/exact.ts'
import {resolveServer} from '../../src/servers/resolve.ts'
import {applyOverrides} from '../../src/servers/server.ts'
import {Secrets} from '../../src/text/secrets.ts'
import {ROOT, scenario} from '../support/sandbox.js'

const [DONE, FAILED, HOSTED, LOCAL] = ['task-0000000a', 'task-0000000b', 'task-0000000c', 'task-0000000d']
const OWN = '~/.config/mcp-cli/config.json'
const far = {url: 'http://127.0.0.1:9/mcp'}

function userOf(box, {cwd = box.cwd, ...env} = {}) {
  const warnings = []
  const signal = new AbortController().signal
  return {cwd, env: {...box.env, ...env}, secrets: new Secrets(), signal, warn: (text) => warnings.push(text), warnings}
}

async function originFor(user, flags) {
  const server = applyOverrides(await resolveServer(user, flags), flags, user)
  user.secrets.addServer(server.entry, user.env)
  return originOf(user, server, flags)
}

function storeOfVersion1(box) {
  const store = new TaskStore(box.env)
  cpSync(join(ROOT, 'test/fixtures/tasks/version-1'), store.folder, {recursive: true})
  return store
}

describe('the files of handles', () => {
  scenario('of version 1 open whole, with every digit', async (box) => {
    const store = storeOfVersion1(box)
    const listed = (await listTasks(userOf(box), {})).map(({handle, server, status}) => [handle, status, server])
    assert.deepEqual(listed, [
      [DONE, 'completed', 'reports'],
      [FAILED, 'failed', 'reports'],
      [HOSTED, 'working', 'http://127.0.0.1:9/mcp'],
      [LOCAL, 'lost', 'reports'],
    ])
    assert.match(stringifyJson(store.readResult(DONE)), /"rows":9007199254740993/)
    assert.equal(store.read(FAILED).ending.error.rpcCode, -32603)
    assert.equal((await resolveAgain(userOf(box), store.read(HOSTED).origin, {})).entry.url, far.url)
    await store.update(LOCAL, {status: 'input_required'})
    assert.match(stringifyJson(store.read(LOCAL).tool.outputSchema), /"maximum":9223372036854775807/)
  })

  scenario('that are damaged or newer are named, stay as they are, and hide no other', async (box) => {
    const [store, user] = [storeOfVersion1(box), userOf(box)]
    writeFileSync(join(store.folder, `${DONE}.json`), '{"version": 1, "status"')
    writeFileSync(join(store.folder, `${FAILED}.json`), '{"version": 2}')
    assert.equal((await listTasks(user, {})).length, 2)
    assert.match(user.warnings.join('\n'), /a\.json is damaged.*\n.*b\.json has version 2/)
    await assert.rejects(store.update(FAILED, {status: 'working'}), /newer mcpcli/)
  })

  scenario('never lose a result to a later status or error', async (box) => {
    const store = storeOfVersion1(box)
    const error = store.read(FAILED).ending.error
    assert.equal((await store.update(DONE, {ending: {error}, status: 'lost'})).status, 'completed')
    assert.equal((await store.update(FAILED, {ending: {}, status: 'completed'}, {content: []})).status, 'completed')
    assert.deepEqual(store.readResult(FAILED), {content: []})
  })

  scenario('are cleared after a week, or after a month if a hosted task may still be running', async (box) => {
    const store = storeOfVersion1(box)
    writeFileSync(join(store.folder, `${FAILED}.json`), '{"version": 2}')
    const leftAfter = async (days) => {
      const then = new Date(Date.now() - days * 86_400_000)
      for (const name of readdirSync(store.folder)) utimesSync(join(store.folder, name), then, then)
      await store.clearOld()
      return readdirSync(store.folder)
    }
    assert.equal((await leftAfter(6)).length, 5)
    assert.deepEqual(await leftAfter(8), [`${FAILED}.json`, `${HOSTED}.json`])
    assert.deepEqual(await leftAfter(31), [`${FAILED}.json`])
  })
})

describe('a task’s server', () => {
  scenario('is stored with no credential that was typed', async (box) => {
    const secret = 'Zk9x2LmQ7vTb4Rw8NcY1pHs6'
    const typed = [
      {server: `http://ann:${secret}@127.0.0.1:9/mcp`},
      {server: `http://127.0.0.1:9/mcp?k=${secret}`},
      {server: `http://127.0.0.1:9/s/${secret}/mcp`},
      {header: [`X-Team: ${secret}`], server: far.url},
      {server: `API_KEY=${secret} node server.js --token ${secret}`},
      {env: [`K=${secret}`], server: 'node server.js'},
    ]
    for (const flags of typed) {
      const origin = await originFor(userOf(box), flags)
      assert.deepEqual([JSON.stringify(origin).includes(secret), origin.isReachable], [false, false], flags.server)
    }
    assert.equal((await originFor(userOf(box), {server: far.url})).isReachable, true)
  })

  scenario('is found in the folder and the config of the call, at the same URL only', async (box) => {
    box.write('servers.json', {mcpServers: {far}})
    const origin = await originFor(userOf(box, {MCPCLI_CONFIG: 'servers.json'}), {server: 'far'})
    const elsewhere = userOf(box, {cwd: box.tmp, MCPCLI_CONFIG: box.write('other.json', {mcpServers: {}})})
    assert.equal((await resolveAgain(elsewhere, origin, {})).entry.url, far.url)
    box.write('servers.json', {mcpServers: {far: {url: 'http://127.0.0.1:9/other'}}})
    await assert.rejects(resolveAgain(elsewhere, origin, {}), /another URL/)
    await assert.rejects(resolveAgain(elsewhere, origin, {server: 'demo'}), /not the server of this task/)
  })

  scenario('must still be trusted', async (box) => {
    const origin = await originFor(userOf(box), {server: far.url})
    box.write('.mcp.json', {mcpServers: {far: {...far, type: 'http'}}})
    await assert.rejects(resolveAgain(userOf(box, {cwd: box.tmp}), {...origin, name: 'far'}, {}), {code: 'UNTRUSTED'})
  })
})

describe('a caller may follow', () => {
  const refusal = async (user, origin, tool = {}, flags = {}) =>
    (await new Guard(user, flags).refusalOf({origin, tool: {name: 't', ...tool}}))?.code

  scenario('under read-only, only a task of a tool that only reads', async (box) => {
    const origin = await originFor(userOf(box), {server: 'demo'})
    const codes = [
      await refusal(userOf(box), origin),
      await refusal(userOf(box), origin, {}, {'read-only': true}),
      await refusal(userOf(box, {MCPCLI_READ_ONLY: '1'}), origin),
      await refusal(userOf(box, {MCPCLI_READ_ONLY: '1'}), origin, {isReadOnly: true}),
    ]
    assert.deepEqual(codes, [undefined, 'UNKNOWN_TASK', 'UNKNOWN_TASK', undefined])
  })

  scenario('under a lock, only a task that the locked config would have let it start', async (box) => {
    const user = userOf(box)
    box.write(OWN, {mcpServers: {far}})
    const calls = [
      {server: 'far'},
      {header: ['X-Role: admin'], server: 'far'},
      {config: box.write('other.json', {mcpServers: {far}}), server: 'far'},
      {server: far.url},
      {server: 'demo'},
    ]
    const origins = await Promise.all(calls.map((flags) => originFor(user, flags)))
    const codes = (caller) => Promise.all(origins.map((origin) => refusal(caller, origin)))
    box.write(OWN, {locked: true, mcpServers: {far: {...far, excludeTools: ['drop']}}})
    assert.deepEqual(await codes(user), [undefined, 'LOCKED', 'LOCKED', 'LOCKED', 'LOCKED'])
    assert.equal(await refusal(user, origins[0], {name: 'drop'}), 'UNKNOWN_TASK')
    storeOfVersion1(box)
    assert.deepEqual([await listTasks(user, {}), user.warnings], [[], []])

    rmSync(join(box.home, '.config'), {recursive: true})
    box.write('other.json', {locked: true, mcpServers: {far}})
    const agent = userOf(box, {cwd: box.tmp, MCPCLI_CONFIG: '../work/other.json'})
    assert.deepEqual(await codes(agent), ['LOCKED', 'LOCKED', undefined, 'LOCKED', 'LOCKED'])
  })
})
