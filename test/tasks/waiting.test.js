import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'

import {bothWays} from '../support/both-ways.js'
import {needs, until} from '../support/processes.js'
import {failed, json, ok} from '../support/sandbox.js'

// The argument `end` says how the task ends: completed, failed, cancelled, input_required, or never.
const legacy = {
  capabilities: {tasks: {cancel: {}, requests: {tools: {call: {}}}}, tools: {}},
  on: {
    'tasks/cancel': () => ({status: 'cancelled', taskId: 'k'}),
    'tasks/get': () => ({pollInterval: 50, statusMessage: 'the disk is full', taskId: 'k', status: globalThis.end}),
    'tasks/result': async (_, peer) => {
      if (globalThis.end === 'failed') return peer.fail(-32603, 'No result is stored')
      const question = {message: 'Which?', requestedSchema: {properties: {n: {type: 'integer'}}, type: 'object'}}
      const answer = globalThis.end === 'input_required' && (await peer.ask('elicitation/create', question))
      return {content: [{text: answer ? `got ${answer.content?.n}` : 'done', type: 'text'}]}
    },
  },
  tools: [
    {
      execution: {taskSupport: 'required'},
      name: 't',
      run({end}, peer, {params}) {
        globalThis.end = end
        if (!params.task) return peer.fail(-32601, 'This tool runs only as a task')
        return {task: {pollInterval: 50, status: 'working', statusMessage: 'Warming up', taskId: 'k'}}
      },
    },
  ],
}

const modern = {
  capabilities: {extensions: {'io.modelcontextprotocol/tasks': {}}, tools: {}},
  on: {
    'tasks/cancel': () => ({}),
    'tasks/get': () => {
      const params = {message: 'Which?', requestedSchema: {properties: {n: {type: 'integer'}}, type: 'object'}}
      const {end: status, text} = globalThis
      const details = {
        completed: {result: {content: [{text, type: 'text'}]}},
        failed: {error: {code: -32603, message: 'the disk is full'}},
        input_required: {inputRequests: {q: {method: 'elicitation/create', params}}},
      }
      return {pollIntervalMs: 50, status, statusMessage: 'the disk is full', taskId: 'k', ...details[status]}
    },
    'tasks/update': ({inputResponses}) => {
      Object.assign(globalThis, {end: 'completed', text: `got ${inputResponses.q.content?.n}`})
      return {}
    },
  },
  revision: '2026-07-28',
  tools: [
    {
      name: 't',
      run({end}) {
        Object.assign(globalThis, {end, text: 'done'})
        return {pollIntervalMs: 50, resultType: 'task', status: 'working', statusMessage: 'Warming up', taskId: 'k'}
      },
    },
  ],
}

for (const [form, script] of Object.entries({'2025-11-25': legacy, 'the 2026 extension': modern}))
  bothWays(`a task of ${form}`, (scenario) => {
    for (const transport of ['stdio', 'http']) {
      scenario(`is awaited, with its status and its questions, over ${transport}`, async (box) => {
        const server = await box.puppet(script, transport)
        assert.match(ok(await box.call(server, ['end=completed']), 'done\n').stderr, /Warming up/)
        assert.deepEqual(json(await box.call(server, ['end=input_required', '--answer', 'n=4', '--json'])), {
          content: [{text: 'got 4', type: 'text'}],
        })
        assert.equal(server.calls.length, 2)
        assert.deepEqual(server.received('tasks/cancel'), [])
      })

      scenario(`is cancelled on Ctrl-C, over ${transport}`, async (box) => {
        const server = await box.puppet(script, transport)
        const {child, done} = box.start(['call', 't', 'end=working', '-s', server.target])
        await until(() => server.received('tasks/get').length > 0)
        child.kill('SIGINT')
        assert.equal((await done).status, 130)
        assert.equal(server.received('tasks/cancel')[0].params.taskId, 'k')
      })
    }

    scenario('says why it failed or was cancelled, and is cancelled on a timeout', async (box) => {
      const server = await box.puppet(script)
      failed(await box.call(server, ['end=failed']), /Error: .*the disk is full/)
      failed(await box.call(server, ['end=cancelled']), /was cancelled: the disk is full/)
      failed(await box.call(server, ['end=working', '-t', '2']), /Timed out after 2 s/)
      assert.equal(server.received('tasks/cancel').length, 1)
    })

    scenario('draws no status over a question on a terminal', async function (box) {
      needs(this, 'script')
      const terminal = box.terminal(['call', 't', 'end=input_required', '-s', (await box.puppet(script)).target])
      await terminal.sees(/n \(integer; optional\): /)
      await sleep(400)
      assert.match(terminal.text, /n \(integer; optional\): $/)
      terminal.type('5\r')
      assert.equal(await terminal.exited(), 0)
      assert.match(terminal.text, /got 5\n$/)
    })
  })
