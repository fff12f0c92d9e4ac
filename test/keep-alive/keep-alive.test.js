import assert from 'node:assert/strict'
import {once} from 'node:events'
import {chmodSync, closeSync, mkdirSync, openSync, readdirSync, readFileSync, statSync} from 'node:fs'
import {writeFile} from 'node:fs/promises'
import {dirname, join} from 'node:path'

import {mirror} from '../support/mirror.js'
import {isRunning, killIfThere, needs, until} from '../support/processes.js'
import {failed, json, ok, scenario as freshScenario} from '../support/sandbox.js'
import {Terminal} from '../support/terminal.js'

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
    const [fresh, forgetful] = [await box.call(server, ['--keep-alive', '0']), await box.call(server, [], off)]
    assert.deepEqual([json(fresh).count, fresh.stderr, json(forgetful).count], [1, '', 1])
    assert.match(forgetful.stderr, /without the state of its kept copy/)
    ok(await box.run(['call', '--help']), /USAGE/)
    failed(await box.run(['call', 't', '--keep-alive', 'long']), /number of seconds/, 2)

    const [row, ...others] = await sessions(box)
    assert.deepEqual([row.commands, row.cwd, others], [3, box.cwd, []])
    assert.equal(statSync(socketFolder(box)).mode & 0o777, 0o700)
    failed(await box.run(['sessions', 'stop', 'nope']), /No kept server has the id, session or name nope/)
    failed(await box.run(['sessions', 'stop']), /--all/, 2)
    ok(await box.run(['sessions', 'stop', row.id]))
    assert.equal(isRunning(first.pid), false)
    await until(() => !isRunning(row.pid))
    assert.deepEqual(readdirSync(socketFolder(box)), [])
  })

  scenario('the server and the background process end when the idle time is over', async (box) => {
    const server = await box.puppet(counting)
    const {pid} = json(await box.call(server, ['--keep-alive', '0.3']))
    await until(() => !isRunning(pid) && !readdirSync(socketFolder(box)).some((name) => name.endsWith('.sock')))
    assert.match(ok(await box.call(server)).stderr, /state is gone\. Its idle time/)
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

  scenario('other commands use the kept server too, but check starts its own', async (box) => {
    for (const words of ['prompts list', 'prompts list', 'info', 'check'])
      ok(await box.run([...words.split(' '), '-s', 'demo']))
    assert.deepEqual(
      (await sessions(box)).map(({commands}) => commands),
      [3],
    )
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
    const runs = await Promise.all(Array.from({length: 4}, () => box.call(server)))
    assert.deepEqual(runs.map((run) => json(run).count).sort(), [1, 2, 3, 4])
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
    const server = await box.puppet(counting)
    const held = box.call(server, ['hold=1', '--json'])
    await until(() => server.calls.length === 1)
    process.kill((await sessions(box))[0].pid, 'SIGKILL')
    const {status, stdout} = await held
    assert.deepEqual([status, JSON.parse(stdout).error.mayHaveRun], [1, true])
    const next = await box.call(server)
    assert.deepEqual([json(next).count, server.calls.length], [1, 2])
    assert.match(next.stderr, /state is gone\. The keep-alive process had ended/)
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

  scenario('a named session is reached from any folder, and stops by its name', async (box) => {
    const server = await box.puppet(counting)
    const {pid} = json(await box.call(server, ['--session', 'job'], {env: {MARK: 'one', MCPCLI_KEEP_ALIVE: ''}}))
    const elsewhere = {cwd: box.home, env: {MARK: 'two', MCPCLI_SESSION: 'job'}}
    assert.deepEqual(json(await box.call(server, [], elsewhere)), {count: 2, pid})
    ok(await box.run(['sessions', 'list']), / job +ends in \d+ s +2 commands/)
    ok(await box.run(['sessions', 'stop', 'job']))
    assert.deepEqual([isRunning(pid), ok(await box.call(server, [], elsewhere)).stderr], [false, ''])
  })

  freshScenario('an entry’s keepAlive needs no flag, loses no input, and stops by the server’s name', async (box) => {
    const {entry} = await box.puppet(counting)
    const env = {KEY: '${cmd:echo run >> runs; wc -l < runs}'}
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {mine: {...entry, env, keepAlive: '5m'}}})
    for (const expected of [1, 2]) {
      const {count, text} = json(await box.call({target: 'mine'}, ['text@=-'], {stdin: 'piped'}))
      assert.deepEqual([count, text], [expected, 'piped'])
    }
    assert.equal(readFileSync(join(box.cwd, 'runs'), 'utf8'), 'run\nrun\n')
    failed(await box.run(['sessions', 'stop', 'mine'], {cwd: box.home}), /only for another folder/)
    ok(await box.run(['sessions', 'stop', 'mine']))
    assert.deepEqual(await sessions(box), [])
  })

  scenario('a stuck background process holds nobody, and is named and ended', async (box) => {
    const server = await box.puppet(counting)
    const held = box.start(['call', 't', '-s', server.target, 'hold=1'])
    await until(() => server.calls.length === 1)
    const [{pid}] = await sessions(box)
    process.kill(pid, 'SIGSTOP')
    try {
      held.child.kill('SIGTERM')
      const [timed, fresh, listed] = await Promise.all([
        box.call(server, ['-t', '1']),
        box.call(server, ['--keep-alive', '0']),
        box.run(['sessions', 'list']),
      ])
      failed(await held.done, /SIGTERM.*may have run/, 143)
      assert.doesNotMatch(failed(timed, /does not answer\.\n.*sessions stop \w{8}/).stderr, /may have run/)
      assert.equal(json(fresh).count, 1)
      ok(listed, new RegExp(`process ${pid}.*does not answer`))
      ok(await box.run(['sessions', 'stop', '--all']))
      assert.deepEqual([isRunning(pid), readdirSync(socketFolder(box))], [false, []])
    } finally {
      killIfThere(pid, box.root)
    }
  })

  scenario('a secret command asks on its caller’s terminal', async function (box) {
    needs(this, 'script')
    const server = await mirror(box)
    const args = ['${cmd:printf Password: >/dev/tty; head -1 /dev/tty}']
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {vaulted: server.entry({args})}})
    // The second is sent on by the launcher, and finds the server that the first one started.
    for (const typed of ['first', 'second']) {
      const terminal = new Terminal(box, [process.execPath, box.executable, 'call', 't'])
      await terminal.answers(/Password:/, typed)
      await terminal.sees(/"args":\["first"\]/)
      assert.equal(await terminal.exited(), 0)
    }
  })

  scenario('no caller’s lock, umask, limits or niceness reach another', async function (box) {
    needs(this, 'bash', 'flock', 'nice')
    const shell = (line) => box.launch('bash', ['-c', line, box.executable]).done
    const call = 'node "$0" call show_blocks -s demo'
    ok(await shell(`umask 022; (flock 200 && ${call}) 200>job.lock && flock -n job.lock true`))
    const other = ok(await shell(`umask 077; ulimit -n 500; nice ${call} --save private`))
    assert.match(other.stderr, /differs from the kept one in the niceness, the resource limits, the umask\./)
    assert.equal(statSync(join(box.cwd, 'private', 'image.png')).mode & 0o777, 0o600)
  })

  scenario('callers that wait on named pipes hold up nobody, and can be stopped', async function (box) {
    needs(this, 'mkfifo')
    const server = await box.puppet(counting)
    const names = ['a', 'b', 'c', 'd']
    ok(await box.launch('mkfifo', names).done)
    const waiting = names.map((name) => box.start(['batch', name, '-s', server.target]))
    await until(async () => (await sessions(box))[0]?.active === names.length)
    // A large file is read in a thread, of which Node has four.
    box.write('large', 'x'.repeat(2_000_000))
    assert.equal(json(await box.call(server, ['text@=large'])).text.length, 2_000_000)
    await writeFile(join(box.cwd, 'a'), '{"tool": "t"}\n')
    ok(await waiting.shift().done, /"ok":true/)
    for (const {child} of waiting) child.kill('SIGTERM')
    for (const {done} of waiting) assert.equal((await done).status, 143)
  })

  scenario('the shell’s restart does not cut another caller’s call', async (box) => {
    const server = await box.puppet(counting)
    const held = box.call(server, ['hold=1'])
    await until(() => server.calls.length === 1)
    failed(await box.run(['shell', '-s', server.target], {stdin: 'restart\n'}), /another command is using it/)
    ok(await box.call(server, ['release=1']))
    assert.equal(json(await held).count, 1)
  })

  scenario('tells a folder on stdin from an empty file, as a fresh command does', async (box) => {
    const server = await box.puppet(counting)
    const folder = openSync(box.cwd, 'r')
    for (const time of ['0', '60'])
      failed(await box.call(server, ['a@=-', '--keep-alive', time], {stdio: [folder, 'pipe', 'pipe']}), /stdin/, 2)
    closeSync(folder)
  })

  scenario('refuses a socket folder that others can enter', async (box) => {
    mkdirSync(socketFolder(box))
    chmodSync(socketFolder(box), 0o777)
    failed(await box.run(['list', '-s', 'demo']), /only you can enter/)
  })
})
