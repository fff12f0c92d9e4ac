import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'

import {inProcess} from '../call/in-process.js'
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
  describe(`a task of ${form} in a plain call`, () => {
    for (const transport of ['stdio', 'http'])
      inProcess(
        `is awaited with its status and its questions, or cancelled on Ctrl-C, over ${transport}`,
        async (box) => {
          const server = await box.puppet(script, transport)
          const asked = await box.call(server, ['end=input_required', '--answer', 'n=4', '--json'])
          assert.deepEqual(json(asked), {content: [{text: 'got 4', type: 'text'}]})
          assert.match(asked.stderr, /Warming up/)
          assert.deepEqual([server.calls.length, server.received('tasks/cancel')], [1, []])

          const polls = server.received('tasks/get').length
          const {done, interrupts} = box.begin(['call', 't', 'end=working', '-s', server.target])
          await until(() => server.received('tasks/get').length > polls)
          interrupts.raise('SIGINT')
          assert.equal((await done).status, 130)
          assert.equal(server.received('tasks/cancel')[0].params.taskId, 'k')
        },
      )

    inProcess('gives its result or says why it has none, and is cancelled on a timeout', async (box) => {
      const server = await box.puppet(script, 'http')
      ok(await box.call(server, ['end=completed']), 'done\n')
      failed(await box.call(server, ['end=failed']), /Error: .*the disk is full/)
      failed(await box.call(server, ['end=cancelled']), /was cancelled: the disk is full/)
      failed(await box.call(server, ['end=working', '-t', '1']), /Timed out after 1 s/)
      assert.equal(server.received('tasks/cancel').length, 1)
    })
  })

bothWays('a task on a terminal', (scenario) => {
  scenario('has no status drawn over its question', async function (box) {
    needs(this, 'script')
    const terminal = box.terminal(['call', 't', 'end=input_required', '-s', (await box.puppet(legacy)).target])
    await terminal.sees(/n \(integer; optional\): /)
    await sleep(400)
    assert.match(terminal.text, /n \(integer; optional\): $/)
    terminal.type('5\r')
    assert.equal(await terminal.exited(), 0)
    assert.match(terminal.text, /got 5\n$/)
  })
})
