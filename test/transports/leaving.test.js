import assert from 'node:assert/strict'
import {readdirSync} from 'node:fs'
import {basename} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'

import {bothWays} from '../support/both-ways.js'
import {isRunning, needs, until} from '../support/processes.js'
import {failed, ok, scenario} from '../support/sandbox.js'
import {doing, onEach} from '../support/transports.js'

/** Ignores the end of its input and SIGTERM, and has a child in a session of its own. */
async function stubborn({record}) {
  const {spawn} = await import('node:child_process')
  record({pid: spawn('sleep', ['100'], {detached: true, stdio: 'ignore'}).pid})
  process.on('SIGTERM', () => record({signal: 'SIGTERM'}))
  setInterval(() => {}, 1000)
}

const hang = (_, peer) => peer.hang()
const wrapped = (box, server) => ({
  target: `sh ${box.write(`${basename(server.path)}.wrapper`, `${server.target}\necho done >&2\n`)}`,
})
const called = (server) => until(() => server.calls.length > 0)

async function assertNothingLeft(box, server, limitMs = 1000) {
  assert.ok(server.pids.length > 0)
  await until(() => !server.pids.some(isRunning), 'the server’s processes to end', limitMs)
  assert.deepEqual(readdirSync(box.tmp), [])
}

describe('nothing is left behind', () => {
  const WAYS_OUT = {
    success: {run: () => 'a', status: 0},
    'an error': {run: (_, peer) => peer.fail(-1, 'no'), status: 1},
    'a timeout': {flags: ['-t', '3'], run: hang, status: 1},
    'a closed pipe': {leave: (child) => child.stdout.destroy(), run: () => 'a'.repeat(3e6), status: 0},
    SIGINT: {leave: (child) => child.kill('SIGINT'), run: hang, status: 130},
    SIGTERM: {leave: (child) => child.kill('SIGTERM'), run: hang, status: 143},
    SIGHUP: {leave: (child) => child.kill('SIGHUP'), run: hang, status: 129},
  }
  const KILLED = {
    SIGKILL: {leave: (child) => child.kill('SIGKILL'), run: hang, status: 'SIGKILL'},
    SIGQUIT: {leave: (child) => child.kill('SIGQUIT'), run: hang, status: 'SIGQUIT'},
  }

  /** Side by side, since each mostly waits. */
  const eachWay = (ways, test) => Promise.all(Object.entries(ways).map(([way, how]) => test(way, how)))

  async function leaveBy(box, way, {flags = [], leave, status}, server, target) {
    const {child, done} = box.start(['call', 't', '-s', target, ...flags])
    if (leave) child.stdout.pause()
    await called(server)
    leave?.(child)
    child.stdout.resume()
    assert.equal((await done).status, status, way)
  }

  scenario('however a command ends, a stubborn server behind a wrapper gets TERM, then KILL', (box) =>
    eachWay({...WAYS_OUT, ...KILLED}, async (way, how) => {
      const server = await box.puppet(doing(how.run, {start: stubborn}))
      await leaveBy(box, way, how, server, wrapped(box, server).target)
      await assertNothingLeft(box, server, way in KILLED ? 7000 : undefined)
      assert.ok(
        server.journal.some(({signal}) => signal === 'SIGTERM'),
        way,
      )
    }),
  )

  scenario('after an error or a signal too, the HTTP session is deleted', (box) =>
    eachWay({'an error': WAYS_OUT['an error'], SIGTERM: WAYS_OUT.SIGTERM}, async (way, how) => {
      const server = await box.puppet(doing(how.run), 'http')
      await leaveBy(box, way, how, server, server.target)
      assert.equal(
        server.httpRequests.find(({method}) => method === 'DELETE')?.headers['mcp-session-id'],
        'session-1',
        way,
      )
    }),
  )

  scenario('the result is printed first, and the server has time to save its state', async (box) => {
    const start = ({record, sleep}) => process.stdin.on('end', () => sleep(300).then(() => record({saved: true})))
    const server = await box.puppet(doing(() => 'a', {start}))
    const hasSaved = () => server.journal.some(({saved}) => saved)
    const {done, output} = box.start(['call', 't', '-s', server.target])
    await until(() => output().stdout)
    assert.ok(!hasSaved())
    ok(await done, 'a\n')
    assert.ok(hasSaved())
  })

  scenario('the children of a server that has crashed end too', async function (box) {
    needs(this, 'bash')
    const run = async (_, peer) => {
      const {execFileSync} = await import('node:child_process')
      // Job control puts the second in a process group of its own.
      for (const option of process.platform === 'linux' ? ['+m', '-m'] : ['+m'])
        peer.record({pid: Number(execFileSync('bash', ['-c', `set ${option}; sleep 100 &>/dev/null & echo $!`]))})
      peer.cut()
    }
    const server = await box.puppet(doing(run))
    failed(await box.call(server), /status 7/)
    await assertNothingLeft(box, server)
  })

  scenario('Ctrl-C during the handshake ends the server', async (box) => {
    const server = await box.puppet({on: {initialize: hang}})
    const {child, done} = box.start(['call', 't', '-s', server.target])
    await until(() => server.received('initialize').length > 0)
    child.kill('SIGINT')
    assert.doesNotMatch(failed(await done, /Interrupted/, 130).stderr, /may have run/)
    await assertNothingLeft(box, server)
  })

  scenario('a second Ctrl-C does not wait for the server', async (box) => {
    const server = await box.puppet(doing(hang, {start: stubborn}))
    const {child, done, output} = box.start(['call', 't', '-s', wrapped(box, server).target])
    await called(server)
    child.kill('SIGINT')
    await until(() => output().stderr)
    await sleep(50)
    child.kill('SIGINT')
    assert.equal((await done).status, 130)
    await assertNothingLeft(box, server)
    assert.ok(!server.journal.some(({signal}) => signal))
  })
})

bothWays('Ctrl-C', (scenario) => {
  onEach(scenario, ['stdio', 'http'], 'cancels the call at the server', async (box, serve) => {
    const server = await serve(doing(hang))
    const {child, done} = box.start(['call', 't', '-s', server.target])
    await called(server)
    child.kill('SIGINT')
    failed(await done, /Interrupted\. The tool may have run/, 130)
    assert.equal(
      (await until(() => server.received('notifications/cancelled')[0])).params.requestId,
      server.calls[0].id,
    )
  })
})
