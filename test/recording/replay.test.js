import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'

import fc from 'fast-check'

import {ExactNumber} from '../../src/json/exact.ts'
import {REVISIONS} from '../../src/mcp/revisions.ts'
import {watchResource} from '../../src/mcp/watch.ts'
import {canonical} from '../../src/transports/built-in/replay-compare.ts'
import {FORM, never, said, serve} from '../mcp/in-memory.js'
import {anyJson, property} from '../support/properties.js'
import {answered, called, GREETING, line, recordOn, replay} from './in-memory.js'

const accepting = (name) => ({onElicit: async () => ({action: 'accept', content: {name}})})
const miss = (message) => ({code: 'RPC_ERROR', message})
const WITH_TASKS = {
  capabilities: {tasks: {requests: {tools: {call: {}}}}, tools: {}},
  tools: [{execution: {taskSupport: 'required'}, name: 't'}],
}
const ERAS = {legacy: false, modern: true}

/** Records one call of `t` for each `[values, options]`, and gives the lines. */
async function taped(script, ...calls) {
  const user = recordOn(serve(script))
  for (const [values, options] of calls) await user.callTool('t', values, options)
  return user.tape
}

async function inTurn(count, work) {
  const results = []
  while (results.length < count) results.push(await work())
  return results
}

describe('replay', () => {
  it('gives repeats their answers in turn, and then the last again', async () => {
    let count = 0
    const tape = await taped({on: {'tools/call': () => said(String(++count))}}, [{}], [{a: 1}], [{}])
    const client = replay(tape)
    assert.equal(await client.text({a: 1}), '2')
    assert.deepEqual(await inTurn(3, () => client.text()), ['1', '3', '3'])
  })

  it('matches whatever the key order, the _meta and the spelling of numbers, and by every digit', async () => {
    const big = (digits) => ({n: new ExactNumber(digits)})
    const client = replay([
      ...GREETING,
      ...[called(1, {a: new ExactNumber('1.0'), b: {x: 1, y: 2}}), answered(1, 'small')],
      ...[called(2, big('9007199254740993')), answered(2, 'big')],
      ...[called(3, big('0.10000000000000000001')), answered(3, 'long')],
      ...[called(4, {}), answered(4, 'none')],
    ])
    assert.equal(await client.text({b: {y: 2, x: 1}, a: 1}, {meta: {trace: 1}}), 'small')
    assert.equal(await client.text(big('9007199254740993.0')), 'big')
    assert.equal(await client.text(big('1.0000000000000000001e-1')), 'long')
    assert.deepEqual(await client.request('tools/call', {name: 't'}), said('none'))
    for (const values of [big('9007199254740992'), {n: 0.1}, {n: '9007199254740993'}, {_meta: 1}, {a: null}])
      await assert.rejects(client.text(values), miss(/no answer/))
  })

  property('takes two values for the same only if they are equal', anyJson, anyJson, (first, second) => {
    const reversed = (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value
    assert.equal(canonical(JSON.parse(JSON.stringify(first, reversed))), canonical(first))
    assert.deepEqual(JSON.parse(canonical(second)), second)
  })

  it('keeps apart the commands that wrote at once with the same ids', async () => {
    const b = {run: 'b'}
    const client = replay([
      ...GREETING,
      called(1, {n: 1}),
      called(1, {n: 2}, b),
      answered(1, 'one'),
      answered('1', 'two', b),
    ])
    assert.deepEqual([await client.text({n: 1}), await client.text({n: 2})], ['one', 'two'])
  })

  it('replays an error, also one that named its request only by its stream', async () => {
    const error = {code: 7, data: {why: 'no'}, message: 'Broken'}
    const client = replay([...GREETING, called(1, {}), line('received', {error, id: null}, {about: 1})])
    await assert.rejects(client.text(), ({facts}) => facts.rpcCode === 7 && facts.rpcData.why === 'no')
  })

  it('shows the nearest request for a miss, and what became of it', async () => {
    const client = replay([
      ...GREETING,
      ...[called(1, {city: 'Lima', days: 1}), answered(1, 'a'), called(2, {city: 'Oslo', days: 7}), answered(2, 'b')],
      called(3, {hangs: true}),
      line('refused', {method: 'tools/call', params: {name: 'wipe'}}),
    ])
    await assert.rejects(client.text({city: 'Oslo', days: 3}), miss(/"Oslo","days":7}.* arguments.days \(7, not 3\)/))
    await assert.rejects(client.text({hangs: true}), miss(/"hangs":true.*got no response/))
    await assert.rejects(client.request('tools/call', {name: 'wipe'}), miss(/"wipe".*a guard refused/))
    await assert.rejects(client.request('prompts/list', {}), ({facts}) => facts.rpcCode === -32602)
  })

  for (const [era, isModern] of Object.entries(ERAS))
    describe(`of a ${era} server`, () => {
      it('greets a client of any revision', async () => {
        const tape = await taped({isModern}, [{a: 1}])
        for (const revision of REVISIONS)
          for (const how of [{protocol: revision}, {bridged: {capabilities: {}, revision}}]) {
            const client = replay(tape, how)
            assert.equal(await client.text({a: 1}), '{"a":1}')
            assert.equal(client.connection.current.isModern, isModern)
          }
      })

      it('sends progress with the new token', async () => {
        const run = ({_meta: {progressToken}}, peer) => {
          for (const progress of [1, 2]) peer.notify('notifications/progress', {progress, progressToken})
          return said('done')
        }
        const client = replay(await taped({isModern, on: {'tools/call': run}}, [{}]))
        const seen = []
        await inTurn(2, () => client.text({}, {onProgress: ({progress}) => seen.push(progress)}))
        assert.deepEqual(seen, [1, 2, 1, 2])
      })

      it('asks its questions, and goes by the answers', async () => {
        let count = 0
        const question = (message) => ({method: 'elicitation/create', params: {...FORM, message}})
        async function legacy(_, peer) {
          const ask = async (message) => (await peer.ask('elicitation/create', question(message).params)).content.name
          return said(`${await ask('First?')} ${await ask('Second?')} ${++count}`)
        }
        function modern({inputResponses, requestState}) {
          const names = [
            ...(requestState?.split(' ').slice(1) ?? []),
            ...(inputResponses ? [inputResponses.q.content.name] : []),
          ]
          if (names.length === 2) return said(`${names.join(' ')} ${++count}`)
          const inputRequests = {q: question(names.length === 0 ? 'First?' : 'Second?')}
          return {inputRequests, requestState: [Math.random(), ...names].join(' '), resultType: 'input_required'}
        }
        const saying = (first, second) => ({
          onElicit: async ({message}) => ({action: 'accept', content: {name: message === 'First?' ? first : second}}),
        })
        const script = {isModern, on: {'tools/call': isModern ? modern : legacy}}
        const client = replay(await taped(script, ...['ax', 'bx', 'by', 'ax'].map((pair) => [{}, saying(...pair)])))
        assert.equal(await client.text({}, saying('b', 'y')), 'b y 3')
        assert.deepEqual(await inTurn(3, () => client.text({}, saying('a', 'x'))), ['a x 1', 'a x 4', 'a x 4'])
        assert.equal(await client.text({}, saying('b', 'x')), 'b x 2')
        await assert.rejects(client.text({}, saying('a', 'y')), {code: 'RPC_ERROR'})
        await assert.rejects(client.text({}, saying('c', 'x')), miss(/content.name \("a", not "c"\)/))
      })

      it('runs a task to its result', async () => {
        let polls = 0
        const task = (status) => ({pollInterval: 1, status, taskId: 'k'})
        const on = {
          'tasks/get': () => (++polls < 2 ? task('working') : {...task('completed'), result: said('done')}),
          'tasks/result': () => said('done'),
          'tools/call': () => (isModern ? {...task('working'), resultType: 'task'} : {task: task('working')}),
        }
        const client = replay(await taped({...WITH_TASKS, isModern, on}, [{}]))
        assert.deepEqual(await inTurn(2, () => client.text()), ['done', 'done'])
      })

      it('goes by the answers to a task’s question, and asks again for a repeat', async () => {
        const names = new Map()
        const task = (taskId, status, more) => ({pollInterval: 1, status, taskId, ...more})
        const inputRequests = {q: {method: 'elicitation/create', params: FORM}}
        const on = {
          'tasks/get': ({taskId}) =>
            names.get(taskId)
              ? task(taskId, 'completed', {result: said(names.get(taskId))})
              : task(taskId, 'input_required', {inputRequests}),
          'tasks/result': async (_, peer) => said((await peer.ask('elicitation/create', FORM)).content.name),
          'tasks/update': ({inputResponses, taskId}) => (names.set(taskId, inputResponses.q.content.name), {}),
          'tools/call'() {
            const created = task(`task ${names.size}`, 'working')
            names.set(created.taskId, undefined)
            return isModern ? {...created, resultType: 'task'} : {task: created}
          },
        }
        const client = replay(
          await taped({...WITH_TASKS, isModern, on}, [{}, accepting('Ada')], [{}, accepting('Bob')]),
        )
        for (const name of ['Bob', 'Ada', 'Bob']) assert.equal(await client.text({}, accepting(name)), name)
        await assert.rejects(client.text({}, accepting('Eve')), miss(/"Eve"/))
      })

      it('announces each change of a resource once', async () => {
        let [version, change] = [0]
        const updated = (peer, _meta) => () => peer.notify('notifications/resources/updated', {_meta, uri: 'x://a'})
        const on = {
          'resources/read': () => ({contents: [{text: String(++version), uri: 'x://a'}]}),
          'resources/subscribe': (_, peer) => ((change = updated(peer)), {}),
          'subscriptions/listen'({notifications}, peer, {id}) {
            const _meta = {'io.modelcontextprotocol/subscriptionId': id}
            peer.notify('notifications/subscriptions/acknowledged', {_meta, notifications})
            change = updated(peer, _meta)
          },
        }
        const watch = async (call, afterEach) => {
          const seen = []
          for await (const {contents} of watchResource(call, 'x://a')) {
            if (seen.push(contents[0].text) === 3) return seen
            afterEach?.()
          }
        }
        const user = recordOn(serve({capabilities: {resources: {subscribe: true}}, isModern, on}))
        await watch(user.call(), () => change())
        const client = replay(user.tape)
        assert.deepEqual(await watch(client.call()), ['1', '2', '3'])
      })
    })

  it('serves both eras from a file that has both, each from its own answers first', async () => {
    const script = (isModern) => ({isModern, on: {'tools/call': () => said(isModern ? 'modern' : 'legacy')}})
    const tape = [...(await taped(script(false), [{}], [{old: 1}])), ...(await taped(script(true), [{}], [{new: 1}]))]
    const [legacy, modern] = [replay(tape), replay(tape, {bridged: {capabilities: {}, revision: '2026-07-28'}})]
    assert.deepEqual(await inTurn(2, () => legacy.text()), ['legacy', 'legacy'])
    assert.deepEqual([await modern.text(), await legacy.text({new: 1})], ['modern', 'modern'])
    assert.equal(await modern.text({old: 1}), 'legacy')
  })

  it('ties a question to the call whose stream carried it', async () => {
    async function run({arguments: {asks}}, peer) {
      if (!asks) return never()
      return said((await peer.ask('elicitation/create', FORM)).content.name)
    }
    const user = recordOn(serve({hasStreams: true, on: {'tools/call': run}}))
    const stop = new AbortController()
    const hanging = user.callTool('t', {}, {signal: stop.signal}).catch(() => {})
    await user.callTool('t', {asks: true}, accepting('Ada'))
    stop.abort()
    await hanging
    await assert.rejects(replay(user.tape).text({asks: true}, accepting('Bob')), miss(/not with this answer/))
  })

  it('takes its question back when the call is cancelled', async () => {
    const on = {'tools/call': async (_, peer) => said((await peer.ask('elicitation/create', FORM)).action)}
    const client = replay(await taped({on}, [{}, accepting('Ada')]))
    const stop = new AbortController()
    const withdrawn = new Promise((resolve) => {
      const onElicit = (_, signal) => (signal.addEventListener('abort', resolve), stop.abort(), never())
      client.text({}, {onElicit, signal: stop.signal}).catch(() => {})
    })
    await withdrawn
  })
})

describe('reading a recording', () => {
  const LINES = [...GREETING, called(1, {a: 'é'}), answered(1, 'Grüße')]
  const TEXT = LINES.join('')
  const refused = (content, message) => assert.rejects(replay(content).text(), {code: 'START_FAILED', message})

  it('reads the file as people save it', async () => {
    const utf16 = Buffer.from(`\uFEFF${TEXT}`, 'utf16le')
    const saved = [`\uFEFF${TEXT}`, TEXT.replaceAll('\n', '\r\n\r\n'), TEXT.trim(), utf16, Buffer.from(utf16).swap16()]
    for (const content of saved) assert.equal(await replay(content).text({a: 'é'}), 'Grüße')
  })

  property('passes over a line that was cut short at any byte', fc.nat(), async (point) => {
    const whole = Buffer.from(answered(1, 'é😀 "}}}" \\').trim())
    const cut = whole.subarray(0, point % whole.length)
    assert.equal(await replay(Buffer.concat([cut, Buffer.from(`\n${TEXT}`), cut])).text({a: 'é'}), 'Grüße')
  })

  it('refuses what it cannot replay, and names the line', async () => {
    await refused([...LINES, called(2, {}, {server: 'other'})], /several servers: memory, other/)
    await refused('{"tool":"t"}\n', /Line 1 of .* is no line of a recording/)
    await refused([...LINES, called(2, {}).replace('"id"', 'id')], /Line 5 of .* is not JSON/)
    await refused([called(1, {}, {mcpcliRecording: 2})], /version 2, which a newer mcpcli wrote/)
    await refused(Buffer.from(TEXT, 'latin1'), /Line 3 of .* is not UTF-8/)
    await refused('', /no handshake/)
  })

  it('opens version 1', async () => {
    const fixture = (name) => replay(readFileSync(new URL(`../fixtures/recordings/${name}`, import.meta.url)))
    for (const client of [fixture('version-1-legacy.jsonl'), fixture('version-1-modern.jsonl')]) {
      const progress = []
      const options = {...accepting('Ada'), onProgress: ({message}) => progress.push(message)}
      assert.equal(await client.text({id: new ExactNumber('12345678901234567890')}, options), 'Hello, Ada')
      assert.deepEqual(progress, ['asking'])
      assert.equal(await client.text({kept: true}, accepting('Bob')), 'Hello, Bob')
      await assert.rejects(client.request('tools/call', {name: 'wipe'}), miss(/a guard refused/))
    }
  })
})
