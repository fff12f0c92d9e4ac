// A detached task and its server, in memory.
import assert from 'node:assert/strict'
import {mkdtempSync, readFileSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'

import {cancel} from '../../src/detached/cancel.ts'
import {TaskStore} from '../../src/detached/store.ts'
import {DetachedTask} from '../../src/detached/task.ts'
import {waitFor} from '../../src/detached/wait.ts'
import {watch} from '../../src/detached/watch.ts'
import {Secrets} from '../../src/text/secrets.ts'
import {FORM, never, said, serve} from '../mcp/in-memory.js'
import {until} from '../support/processes.js'

const RELATED = {_meta: {'io.modelcontextprotocol/related-task': {taskId: 'k'}}}
const ANN = {action: 'accept', content: {name: 'Ann'}}
const view = (status, more) => ({pollInterval: 1, status, taskId: 'k', ...more})
const nobody = async () => undefined

describe('a detached task', () => {
  let folder
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'mcpcli-'))))
  afterEach(() => rmSync(folder, {recursive: true}))

  /** A stored task on a server with these handlers. `holds` has the seconds of each hold. */
  async function start(on, {isKept = true, isModern, ...origin} = {}) {
    const [server, store, secrets] = [serve({isModern, on}), new TaskStore({XDG_STATE_HOME: folder}), new Secrets()]
    const now = new Date().toISOString()
    const handle = await store.add({
      kept: isKept ? {id: 'id', logPosition: 0} : undefined,
      origin: {folder, name: 'memory', ...origin},
      seenAt: now,
      startedAt: now,
      status: 'working',
      taskId: 'k',
      tool: {name: 't'},
    })
    const [holds, warnings] = [[], []]
    const open = () =>
      Object.assign(
        new DetachedTask(handle, store.read(handle), store, {secrets, warn: (text) => warnings.push(text)}),
        {
          kept: isKept ? {hold: (_, seconds) => holds.push(seconds), id: 'id'} : undefined,
        },
      )
    const wait = async (options) => {
      const task = open()
      await waitFor(task, server.connection, server.join().options(options))
      return task.result()
    }
    const call = () => server.join().call()
    return {...server, call, handle, holds, open, secrets, store, wait, warnings}
  }

  it('has its result stored before its server is let go, and gives it again with no server', async () => {
    const job = await start({'tasks/get': () => view('completed'), 'tasks/result': () => said('done')})
    const task = job.open()
    task.kept.hold = (_, seconds) => job.holds.push([seconds, job.store.readResult(job.handle)])
    await task.refresh(job.call())
    assert.deepEqual(job.holds, [[0, said('done')]])
    assert.deepEqual([job.open().result(), job.open().record.status], [said('done'), 'completed'])
  })

  it('still gives a result that cannot be stored, and keeps its server', async () => {
    const job = await start({'tasks/get': () => view('completed', {result: said('done')})}, {isModern: true})
    job.store.update = () => Promise.reject(Object.assign(new Error('The disk is full.'), {code: 'WRITE_FAILED'}))
    assert.deepEqual([await job.wait(), job.holds, job.warnings], [said('done'), [], ['The disk is full.']])
  })

  it('ends with the server’s error, which is stored without its secrets', async () => {
    const error = {code: -32000, message: 'bad key hunter2-hunter2'}
    const job = await start(
      {'tasks/get': () => view('failed', {error, statusMessage: error.message})},
      {isModern: true},
    )
    job.secrets.add('hunter2-hunter2')
    await assert.rejects(job.wait(), {code: 'RPC_ERROR', message: /bad key/})
    assert.throws(() => job.open().result(), {code: 'RPC_ERROR', message: /bad key \*\*\*/})
    assert.doesNotMatch(readFileSync(join(job.store.folder, `${job.handle}.json`), 'utf8'), /hunter2/)
    assert.deepEqual([job.open().record.status, job.holds], ['failed', [0]])
  })

  it('does not end because one fetch of its result failed', async () => {
    let tries = 0
    const job = await start({
      'tasks/get': () => view('completed'),
      'tasks/result': (_, peer) => (tries++ === 0 ? peer.fail(-32603, 'The store is busy') : said('done')),
    })
    await assert.rejects(job.wait(), /store is busy/)
    assert.deepEqual(job.holds, [])
    assert.deepEqual(await job.wait(), said('done'))
  })

  it('is lost for good when its kept server forgets it, and only for now on a new connection', async () => {
    let polls = 0
    const on = {'tasks/get': (_, peer) => (polls++ === 0 ? view('working') : peer.fail(-32602, 'Task not found'))}
    const [kept, hosted] = [await start(on), await start(on, {isKept: false})]
    for (const job of [kept, hosted]) await assert.rejects(job.wait(), {code: 'UNKNOWN_TASK', hint: /not called again/})
    const [first, second] = [kept, hosted].map((job) => job.open().record)
    assert.deepEqual([first.status, second.status, kept.holds, second.ending], ['lost', 'lost', [0], undefined])
  })

  it('is not cancelled by an interrupt or a timeout of the wait', async () => {
    const job = await start({'tasks/get': () => view('working')})
    const hint = new RegExp(`not cancelled.*mcpcli tasks wait ${job.handle}$`)
    await assert.rejects(job.wait({timeout: {isHard: true, seconds: 0.12}}), {code: 'TIMEOUT', hint})
    await assert.rejects(job.wait({signal: AbortSignal.timeout(60)}), {code: 'INTERRUPTED', hint})
    assert.deepEqual([job.sent('tasks/cancel'), job.holds, job.open().record.ending], [[], [], undefined])
  })

  describe('with a question', () => {
    it('of 2026 leaves it open for the next wait', async () => {
      const inputRequests = {q: {method: 'elicitation/create', params: FORM}}
      let state = view('input_required', {inputRequests})
      const update = ({inputResponses}) => (
        (state = view('completed', {result: said(inputResponses.q.content.name)})),
        {}
      )
      const job = await start({'tasks/get': () => state, 'tasks/update': update}, {isModern: true})
      await assert.rejects(job.wait({onElicit: nobody}), {code: 'UNANSWERED', hint: /tasks wait task-\w+ --answer/})
      assert.deepEqual([job.sent('tasks/update'), job.open().record.status], [[], 'input_required'])
      assert.deepEqual(await job.wait({onElicit: async () => ANN}), said('Ann'))
    })

    for (const [how, meta] of Object.entries({'names the task': RELATED, 'does not name the task': {}}))
      it(`that is asked once and ${how} holds it past a wait with no answer, and past Ctrl-C at its prompt`, async () => {
        let answering
        const job = await start({
          'tasks/get': () => view('input_required'),
          'tasks/result': async (_, peer) =>
            said((await (answering ??= peer.ask('elicitation/create', {...FORM, ...meta}))).content?.name),
        })
        await assert.rejects(job.wait({onElicit: nobody}), {code: 'UNANSWERED'})
        const ctrlC = new AbortController()
        await assert.rejects(job.wait({onElicit: () => (ctrlC.abort(), never()), signal: ctrlC.signal}), {
          code: 'INTERRUPTED',
        })
        assert.equal(job.connection.current.layer.open.size, 0)
        assert.deepEqual(await job.wait({onElicit: async () => ANN}), said('Ann'))
      })

    it('that comes while nobody waits puts it to no other caller, and forgets it if it is withdrawn', async () => {
      let server
      const job = await start({
        'tools/call': (_, peer) => (
          (server = peer),
          peer.ask('elicitation/create', {...FORM, ...RELATED}),
          said('other')
        ),
      })
      const questions = job.connection.taskQuestions.of('k')
      const {declined} = await job.join().callTool('t', {}, {onElicit: () => assert.fail('It is not this call’s')})
      await until(() => questions.all.length === 1)
      server.notify('notifications/cancelled', {requestId: 'q1'})
      await until(() => questions.all.length === 0)
      assert.deepEqual([declined, job.received.filter(({id}) => id === 'q1')], [undefined, []])
    })
  })

  describe('that is cancelled', () => {
    const outcome = async (job) => [await cancel(job.open(), job.call()), job.open().record.status, job.holds]
    const gettingUntilCancelled = (after) => {
      let isCancelled = false
      return {
        'tasks/cancel': () => ((isCancelled = true), {}),
        'tasks/get': (_, peer) => (isCancelled ? after(peer) : view('working')),
      }
    }

    it('lets its server go, also when that forgets it at once', async () => {
      for (const after of [() => view('cancelled'), (peer) => peer.fail(-32602, 'Task not found')]) {
        const job = await start(gettingUntilCancelled(after), {isModern: true})
        assert.deepEqual(await outcome(job), [true, 'cancelled', [0]])
        assert.throws(() => job.open().result(), {code: 'TOOL_ERROR', message: /was cancelled/})
      }
    })

    it('keeps a result that was ready, or that came first', async () => {
      const done = () => view('completed', {result: said('done')})
      for (const on of [{'tasks/get': done}, gettingUntilCancelled(done)]) {
        const job = await start(on, {isModern: true})
        assert.deepEqual([await outcome(job), job.open().result()], [[true, 'completed', [0]], said('done')])
      }
    })

    it('is not said to have stopped while its server says that it works', async () => {
      const on = {'tasks/cancel': () => ({}), 'tasks/get': () => view('working')}
      const jobs = [await start(on, {isKept: false, isModern: true}), await start(on, {isModern: true})]
      assert.deepEqual(await Promise.all(jobs.map(outcome)), [
        [false, 'working', []],
        [false, 'cancelled', [0]],
      ])
    })

    it('goes on when the server refuses', async () => {
      const job = await start({'tasks/get': () => view('working')})
      await assert.rejects(outcome(job), {code: 'RPC_ERROR', hint: /goes on.*mcpcli sessions stop id$/})
      assert.deepEqual(job.holds, [])
    })
  })

  describe('that nobody waits for', () => {
    const watching = (job) => watch(Object.assign(job.open(), {latest: {ttl: 1}}), job.connection, job.secrets)

    it('has its server held while it works, and its result fetched within its time to live', async () => {
      const statuses = ['working', 'input_required', 'completed']
      const job = await start({'tasks/get': () => view(statuses.shift(), {ttl: 1}), 'tasks/result': () => said('done')})
      await watching(job)
      assert.deepEqual([job.holds, job.open().result()], [[86_400, 0], said('done')])
    })

    it('is lost, with the reason, when its local server ends', async () => {
      const job = await start({})
      await job.call().connect()
      job.transport.onclose()
      await watching(job)
      assert.throws(
        () => job.open().result(),
        ({code, facts}) => code === 'CONNECTION_LOST' && /closed/.test(facts.details),
      )
    })

    it('is no longer watched once its handle is deleted', async () => {
      const job = await start({})
      const watched = watching(job)
      rmSync(job.store.folder, {recursive: true})
      await watched
      assert.deepEqual([job.holds, job.received], [[0], []])
    })
  })
})
