import assert from 'node:assert/strict'
import {once} from 'node:events'
import {appendFileSync, chmodSync, mkdirSync, readdirSync, readFileSync, rmdirSync, statSync} from 'node:fs'
import {dirname, join} from 'node:path'

import {isRunning, needs, until} from '../support/processes.js'
import {failed, json, ok, ROOT, scenario as freshScenario} from '../support/sandbox.js'

const scenario = (title, test) => freshScenario(title, test, {MCPCLI_KEEP_ALIVE: '60'})

const counter = {
  name: 't',
  async run({ask, bytes, hold, ...rest}, peer) {
    const count = (globalThis.count = (globalThis.count ?? 0) + 1)
    while (hold && !globalThis.isReleased) await peer.sleep(10)
    if (rest.release) globalThis.isReleased = true
    if (bytes) return 'x'.repeat(bytes)
    const requestedSchema = {properties: {word: {type: 'string'}}, type: 'object'}
    const answer = ask && (await peer.ask('elicitation/create', {message: 'Which word?', requestedSchema}))
    return JSON.stringify({answer, count, pid: process.pid, ...rest})
  },
}
const counting = {tools: [counter]}

const sessions = async (box) => json(await box.run(['sessions', 'list', '--json']))
const socketFolder = (box) => join(box.tmp, `mcpcli-${process.getuid()}`)

describe('keep-alive', () => {
  scenario('is opt-in, keeps state across commands, and ends on sessions stop', async (box) => {
    const server = await box.puppet(counting)
    const off = {env: {MCPCLI_KEEP_ALIVE: ''}}
    const first = json(await box.call(server, ['--keep-alive=60'], off))
    ok(await box.run(['list', '-s', server.target], {env: {OLDPWD: '/', SHLVL: '9', _: 'x'}}))
    assert.deepEqual(json(await box.call(server)), {count: 2, pid: first.pid})
    assert.equal(json(await box.call(server, [], off)).count, 1)
    assert.equal(json(await box.call(server, ['--keep-alive', '0'])).count, 1)

    const [row, ...others] = await sessions(box)
    assert.deepEqual([row.commands, row.cwd, others], [3, box.cwd, []])
    assert.equal(statSync(socketFolder(box)).mode & 0o777, 0o700)
    failed(await box.run(['sessions', 'stop', 'nope']), /No kept server has the id nope/)
    failed(await box.run(['sessions', 'stop']), /--all/, 2)
    ok(await box.run(['sessions', 'stop', row.id]))
    assert.equal(isRunning(first.pid), false)
    await until(() => !isRunning(row.pid))
    assert.deepEqual(readdirSync(socketFolder(box)), [])
  })

  scenario('the server and the background process end when the idle time is over', async (box) => {
    const server = await box.puppet(counting)
    const {pid} = json(await box.call(server, ['--keep-alive', '0.3']))
    await until(() => !isRunning(pid) && readdirSync(socketFolder(box)).length === 0)
  })

  scenario('keeps one HTTP session, and another for other headers', async (box) => {
    const server = await box.puppet(counting, 'http')
    for (const _ of [1, 2])
      assert.equal(ok(await box.call(server, ['-H', 'X-Key: hunter2hunter2'], {env: {OTHER: String(_)}})).stderr, '')
    assert.match(ok(await box.call(server, ['-H', 'X-Key: other'])).stderr, /second copy.*the headers\./)
    assert.equal(server.received('initialize').length, 2)
    ok(await box.run(['sessions', 'stop', '--all']))
    assert.equal(server.httpRequests.filter(({method}) => method === 'DELETE').length, 2)
  })

  scenario('says what made a second copy start', async (box) => {
    const server = await box.puppet(counting)
    const starts = async (reason, args, options) => {
      const run = await box.call(server, args, options)
      assert.equal(json(run).count, 1)
      assert.match(run.stderr, new RegExp(`second copy .* blank state.* in ${reason}\\.`))
    }
    ok(await box.call(server))
    await starts('the variable TOKEN', [], {env: {TOKEN: 'new'}})
    await starts('the working folder', [], {cwd: dirname(box.write('sub/file', ''))})
    await starts('the roots', ['--root', '.'])
    box.write('~/.local/share/mcpcli/package.json', {})
    await starts('the plugins')
    appendFileSync(server.path, '\n// edited')
    await starts('the script file')
    assert.equal((await sessions(box)).length, 6)
  })

  scenario('a change to compiled code among the arguments counts, and one to data does not', async (box) => {
    const server = {target: `${(await box.puppet(counting)).target} stdio server.dll data.db`}
    const counts = []
    for (const changed of ['server.dll', 'data.db', 'server.dll']) {
      appendFileSync(join(box.cwd, changed), 'more')
      counts.push(json(await box.call(server)).count)
    }
    assert.deepEqual(counts, [1, 2, 1])
  })

  scenario('a program on the PATH that is built again counts, and so does a folder that is made again', async (box) => {
    const program = box.write('~/bin/serve', `#!/bin/sh\nexec ${(await box.puppet(counting)).target}\n`, 0o755)
    box.env.PATH += `:${dirname(program)}`
    const call = () => box.call({target: 'serve'})
    assert.deepEqual([json(await call()).count, json(await call()).count], [1, 2])
    appendFileSync(program, '# rebuilt')
    assert.match(ok(await call()).stderr, /second copy.* in the script file\./)
    rmdirSync(box.cwd)
    mkdirSync(box.cwd)
    assert.match(ok(await call()).stderr, /second copy.* in the working folder\./)
  })

  scenario('every command that has the flag uses the kept server, but for check', async (box) => {
    const {commands} = JSON.parse(readFileSync(join(ROOT, 'oclif.manifest.json'), 'utf8'))
    const kept = Object.values(commands).filter(({flags, id}) => flags['keep-alive'] && id !== 'check')
    box.write('word', [])
    for (const [index, {args, id}] of kept.entries()) {
      const words = Object.values(args).flatMap(({required}) => (required ? 'word' : []))
      await box.run([...id.split(':'), ...words, '-s', 'demo'])
      assert.equal((await sessions(box))[0]?.commands, index + 1, id)
    }
    ok(await box.run(['check', '-s', 'demo']))
    assert.equal((await sessions(box))[0].commands, kept.length)
  })

  scenario('reuses the tool list only while the server vouches for it', async (box) => {
    const changing = {
      name: 't',
      run: ({change}, peer) => (change && peer.notify('notifications/tools/list_changed'), 'done'),
    }
    const cached = {'tools/list': () => ({tools: [{inputSchema: {type: 'object'}, name: 't'}], ttlMs: 60_000})}
    const scripts = [
      [{}, 3],
      [{capabilities: {tools: {listChanged: true}}}, 2],
      [{revision: '2026-07-28'}, 3],
      [{on: cached, revision: '2026-07-28', tools: []}, 1],
    ]
    for (const [script, lists] of scripts) {
      const server = await box.puppet({tools: [changing], ...script})
      for (const args of [[], ['change=1'], []]) ok(await box.call(server, args))
      assert.equal(server.received('tools/list').length, lists)
    }
  })

  scenario('first calls that race share one server', async (box) => {
    const server = await box.puppet(counting)
    const runs = await Promise.all(Array.from({length: 8}, () => box.call(server)))
    assert.deepEqual(runs.map((run) => json(run).count).sort(), [1, 2, 3, 4, 5, 6, 7, 8])
  })

  scenario('a server that died is started again with a warning, and its call is not replayed', async (box) => {
    const server = await box.puppet(counting)
    const held = box.call(server, ['hold=1'])
    await until(() => server.calls.length === 1)
    process.kill(server.pids[0], 'SIGKILL')
    failed(await held, /killed by SIGKILL.*may have run/)
    const next = await box.call(server)
    assert.match(next.stderr, /started again, and its state is gone/)
    assert.deepEqual([json(next).count, server.calls.length], [1, 2])
  })

  scenario('a killed background process fails the call in flight, and costs the next only time', async (box) => {
    const server = await box.puppet({...counting, start: () => void setInterval(() => {}, 1000)})
    const held = box.call(server, ['hold=1', '--json'])
    await until(() => server.calls.length === 1)
    process.kill((await sessions(box))[0].pid, 'SIGKILL')
    const {status, stdout} = await held
    assert.deepEqual([status, JSON.parse(stdout).error.mayHaveRun], [1, true])
    assert.equal(json(await box.call(server)).count, 1)
    assert.equal(server.calls.length, 2)
    await until(() => !isRunning(server.pids[0]), 'the old server, which ignores the end of its input, to end')
  })

  scenario('a background process killed in mid-result adds no error to that JSON', async (box) => {
    const server = await box.puppet(counting)
    const {child, done} = box.start(['call', 't', '-s', server.target, 'bytes=5000000', '--json'])
    await once(child.stdout, 'data')
    child.stdout.pause()
    process.kill((await sessions(box))[0].pid, 'SIGKILL')
    child.stdout.resume()
    const {status, stderr, stdout} = await done
    assert.deepEqual([status, stdout.includes('error')], [1, false])
    assert.match(stderr, /keep-alive process ended/)
  })

  scenario('one caller’s Ctrl-C or stalled pipe does not disturb another', async (box) => {
    const server = await box.puppet(counting)
    const start = (...args) => box.start(['call', 't', '-s', server.target, ...args])
    const [interrupted, patient, stalled] = [start('hold=1'), start('hold=1', 'who=patient'), start('bytes=5000000')]
    stalled.child.stdout.pause()
    await until(() => server.calls.length === 3)
    interrupted.child.kill('SIGINT')
    assert.equal((await interrupted.done).status, 130)
    ok(await box.call(server, ['release=1']))
    assert.equal(json(await patient.done).who, 'patient')
    stalled.child.stdout.resume()
    assert.equal(ok(await stalled.done).bytes.length, 5_000_001)
    assert.deepEqual([server.pids.length, server.received('notifications/cancelled').length], [1, 1])
  })

  for (const [transport, expected] of [
    ['stdio', {action: 'decline'}],
    ['http', {action: 'accept', content: {word: 'mine'}}],
  ])
    scenario(`nobody answers another’s question (${transport})`, async (box) => {
      const server = await box.puppet(counting, transport)
      const bystander = box.call(server, ['hold=1', '--answer', 'word=theirs'])
      await until(() => server.calls.length === 1)
      const asked = await box.call(server, ['ask=1', '--answer', 'word=mine'])
      assert.deepEqual(JSON.parse(asked.stdout).answer, expected)
      assert.equal(/Several callers share this server/.test(asked.stderr), transport === 'stdio')
      ok(await box.call(server, ['release=1']))
      await bystander
    })

  scenario('reads files and descriptors as the caller sees them', async function (box) {
    needs(this, 'bash')
    const server = await box.puppet(counting, 'http')
    ok(await box.call(server))
    const cwd = dirname(box.write('sub/note.txt', 'near'))
    const line = 'node "$0" call t -s "$1" a@=note.txt b@=<(printf far) c@=/dev/stdin'
    const {a, b, c, count} = json(
      await box.launch('bash', ['-c', line, box.executable, server.target], {cwd, stdin: 'piped'}).done,
    )
    assert.deepEqual([a, b, c, count], ['near', 'far', 'piped', 2])
  })

  scenario('saves files with the caller’s umask', async (box) => {
    for (const [mask, mode] of Object.entries({'022': 0o644, '077': 0o600})) {
      const line = `umask ${mask}; exec node "$0" call show_blocks -s demo --save ${mask}`
      ok(await box.launch('/bin/sh', ['-c', line, box.executable]).done)
      assert.equal(statSync(join(box.cwd, mask, 'image.png')).mode & 0o777, mode)
    }
  })

  scenario('refuses a socket folder that others can enter', async (box) => {
    mkdirSync(socketFolder(box))
    chmodSync(socketFolder(box), 0o777)
    failed(await box.run(['list', '-s', 'demo']), /only you can enter/)
  })

  scenario('help and usage errors are as without it', async (box) => {
    ok(await box.run(['call', '--help']), /USAGE/)
    failed(await box.run(['call', 't', '--keep-alive', 'long']), /number of seconds/, 2)
    failed(await box.run(['list', '-s', 'demo'], {env: {MCPCLI_KEEP_ALIVE: 'yes'}}), /MCPCLI_KEEP_ALIVE/, 2)
  })
})
