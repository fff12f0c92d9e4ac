// call --detach and the tasks commands, through the executable.
import assert from 'node:assert/strict'
import {readdirSync, readFileSync, statSync} from 'node:fs'
import {join} from 'node:path'

import {isRunning, until} from '../support/processes.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

/** The argument `job` is the task's id. `endless` never ends, `ask` asks at once, and `now` is no task. */
function taskServer(isModern) {
  return {
    capabilities: {tasks: {cancel: {}, requests: {tools: {call: {}}}}, tools: {}},
    on: {
      'tasks/cancel': ({taskId}) => ((globalThis.tasks[taskId].status = 'cancelled'), {}),
      'tasks/get': ({taskId}) => globalThis.tasks[taskId],
      'tasks/result': async ({taskId}, peer) => {
        while (!globalThis.tasks[taskId].result) await peer.sleep(20)
        return globalThis.tasks[taskId].result
      },
    },
    revision: isModern ? '2026-07-28' : '2025-11-25',
    start: () => void (globalThis.tasks = {}),
    tools: [
      {
        execution: {taskSupport: 'optional'},
        name: 't',
        outputSchema: {properties: {job: {const: 'short'}}, type: 'object'},
        run({job}, peer, {id, params}) {
          const finish = (text) => ({content: [{text, type: 'text'}], isError: job === 'bad', structuredContent: {job}})
          if (job === 'now') return finish('at once')
          const task = {pollInterval: 50, status: 'working', taskId: job}
          globalThis.tasks[job] =
            job === 'endless' ? task : {...task, result: finish(`did ${job}`), status: 'completed'}
          if (job !== 'ask') return params.task ? {task} : {...task, resultType: 'task'}

          globalThis.tasks.ask = {...task, status: 'input_required'}
          peer.raw(JSON.stringify({id, jsonrpc: '2.0', result: {task}}))
          const _meta = {'io.modelcontextprotocol/related-task': {taskId: job}}
          const requestedSchema = {properties: {n: {type: 'integer'}}, type: 'object'}
          void peer.ask('elicitation/create', {_meta, message: 'Which?', requestedSchema}).then(({content}) => {
            globalThis.tasks.ask = {...task, result: finish(`got ${content?.n}`), status: 'completed'}
          })
        },
      },
    ],
  }
}

async function detach(box, words, options) {
  return ok(await box.run(['call', 't', '--detach', ...words], options), /^task-\w{8}\n$/).stdout.trim()
}

const tasks = (box, words, env) => box.run(['tasks', ...words], {cwd: box.tmp, env})
const folderOf = (box) => join(box.home, '.local/state/mcpcli/tasks')
const kept = async (box) => json(await box.run(['sessions', 'list', '--json']))

describe('call --detach and tasks', () => {
  scenario('a local server is kept for its tasks, which are followed from another folder', async (box) => {
    const server = await box.puppet(taskServer(true))
    const endless = await detach(box, ['job=endless', '-s', server.target])
    const {handle} = json(await box.call(server, ['job=odd', '--detach', '--json']))
    ok(await box.call(server, ['job=now', '--detach', '--raw']), 'at once')
    ok(await tasks(box, ['list']), new RegExp(`^${endless} +working +\\ds ago +t .*\\n${handle} .*\\n$`))
    ok(await box.run(['tabcomplete', 'fish', '3', 'tasks', 'wait', '']), new RegExp(`^${endless}\\tt, working\\n`))
    ok(await tasks(box, ['get', `${endless}\r\n`]), /^Status: working\nTool: t\n/)

    const {child, done} = box.start(['tasks', 'wait', endless])
    const polls = server.received('tasks/get').length
    await until(() => server.received('tasks/get').length > polls + 1)
    child.kill('SIGINT')
    failed(await done, /not cancelled/, 130)
    assert.deepEqual(server.received('tasks/cancel'), [])

    assert.match(ok(await tasks(box, ['wait', handle]), 'did odd\n').stderr, /breaks the outputSchema of t/)
    assert.equal(json(await tasks(box, ['cancel', endless, '--json'])).status, 'cancelled')
    await until(() => !server.pids.some(isRunning), 'the server to end')
    assert.deepEqual(json(await tasks(box, ['wait', handle, '--structured'])), {job: 'odd'})
    assert.deepEqual([server.calls.length, server.pids.length], [3, 1])
    for (const name of readdirSync(folderOf(box))) assert.equal(statSync(join(folderOf(box), name)).mode & 0o077, 0)
  })

  scenario('a question waits for an answer, and a server that has gone is not started again', async (box) => {
    const server = await box.puppet(taskServer(false))
    const [asking, endless] = await Promise.all(
      ['ask', 'endless'].map((job) => detach(box, [`job=${job}`, '-s', server.target])),
    )
    ok(await tasks(box, ['get', asking]), /input_required\nQuestion: Which\? \(--answer n=…\)/)
    failed(await tasks(box, ['wait', asking]), /Which\?[^]*waits for the answer[^]*--answer n=VALUE/)
    ok(await tasks(box, ['wait', asking, '--answer', 'n=4']), 'got 4\n')

    ok(await box.run(['sessions', 'stop', '--all']))
    failed(await tasks(box, ['wait', endless]), /server has ended[^]*not called again/)
    ok(await tasks(box, ['list']), new RegExp(`${endless} +lost`))
    failed(await tasks(box, ['get', '../trust']), /No task has the handle/)
    assert.deepEqual([server.calls.length, server.pids.length], [2, 1])
  })

  scenario('a hosted legacy server keeps its HTTP session until the result is fetched', async (box) => {
    const server = await box.puppet(taskServer(false), 'http')
    const deletes = () => server.httpRequests.filter(({method}) => method === 'DELETE')
    const handle = await detach(box, ['job=bad', '-s', server.target])
    assert.deepEqual([deletes(), server.calls[0].params.task], [[], {ttl: 86_400_000}])
    failed(await tasks(box, ['wait', handle]), new RegExp(`did bad[^]*mcpcli describe t -s ${server.target}`))
    await until(() => deletes().length === 1)
    assert.equal(server.received('initialize').length, 1)
  })

  scenario('a hosted server of 2026 is reached again through its project’s entry', async (box) => {
    const server = await box.puppet(taskServer(true), 'http')
    box.write('servers.json', {mcpServers: {far: {...server.entry, headers: {'X-Key': '${KEY}'}}}})
    const handle = await detach(box, ['job=short', '-s', 'far', '-c', 'servers.json'], {env: {KEY: 'first-key'}})
    assert.deepEqual(await kept(box), [])
    failed(await tasks(box, ['wait', handle], {KEY: 'second-key', MCPCLI_READ_ONLY: '1'}), /cannot be called here/)
    ok(await tasks(box, ['wait', handle], {KEY: 'second-key'}), 'did short\n')
    const {headers} = server.httpRequests.at(-1)
    assert.deepEqual([headers['x-key'], headers['mcp-name']], ['second-key', 'short'])
  })

  scenario('credentials that were typed are kept in memory only, and can be given again', async (box) => {
    const server = await box.puppet(taskServer(true), 'http')
    const words = ['-s', `${server.target}?k=swordfish`, '-H', 'X-Team: swordfish']
    const handle = await detach(box, ['job=endless', ...words])
    const runs = [ok(await tasks(box, ['get', handle, '--json'])), ok(await tasks(box, ['list']))]
    assert.equal(server.httpRequests.at(-1).headers['x-team'], 'swordfish')
    ok(await box.run(['sessions', 'stop', '--all']))
    runs.push(failed(await tasks(box, ['cancel', handle]), /credentials were not stored/))
    runs.push(ok(await tasks(box, ['cancel', handle, ...words])))
    assert.equal(server.received('tasks/cancel').length, 1)
    const stored = readFileSync(join(folderOf(box), `${handle}.json`), 'utf8')
    assert.doesNotMatch([stored, ...runs.flatMap(({stderr, stdout}) => [stdout, stderr])].join(), /swordfish/)
  })

  scenario('no task is asked for when it could not be followed', async (box) => {
    const server = await box.puppet(taskServer(true))
    const env = {XDG_STATE_HOME: box.write('file', '')}
    failed(await box.call(server, ['job=short', '--detach'], {env}), /Cannot store a task’s handle/)
    failed(await box.run(['shell', '-s', server.target], {stdin: 't job=short --detach\n'}), /ends with this shell/)
    assert.deepEqual(server.calls, [])
  })
})
