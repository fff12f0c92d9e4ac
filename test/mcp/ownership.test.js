import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'

import {listTools} from '../../src/mcp/tools.ts'
import {deferred} from '../../src/waiting.ts'
import {FORM, never, said, serve, turn} from './in-memory.js'

const accept = (name) => async () => ({action: 'accept', content: {name}})
const answerIn = ({result}) => JSON.parse(result.content[0].text)
const stray = {error: {code: -32601, message: 'No handler'}, id: null}

/** A call with `asks` asks once `open` calls are there, and all of them end when it is answered. */
function asking(open, script) {
  const [allOpen, answered] = [deferred(), deferred()]
  let count = 0
  const call = async ({arguments: {asks, hangs}}, peer) => {
    if (hangs) return never()
    if (++count === open) allOpen.resolve()
    await allOpen.promise
    if (asks) answered.resolve(await peer.ask('elicitation/create', FORM))
    return said(JSON.stringify(await answered.promise))
  }
  return serve({on: {'tools/call': call}, ...script})
}

describe('an error that names no request', () => {
  it('is not taken for the answer to the next one', async () => {
    const on = {
      'notifications/initialized': (_, peer) => peer.send(stray),
      'tools/list': () => sleep(5, {tools: [{name: 't'}]}),
    }
    assert.deepEqual(
      (await listTools(serve({on}).join().call())).map(({name}) => name),
      ['t'],
    )
  })

  it('fails no other caller’s call, and is shown when a request times out', async () => {
    const server = serve({
      on: {'tools/call': ({arguments: {hangs}}, peer) => (peer.send(stray), hangs ? never() : sleep(5, said('ok')))},
    })
    assert.deepEqual((await server.join().callTool('t')).result, said('ok'))
    const timeout = {isHard: true, seconds: 0.05}
    const error = await server
      .join()
      .callTool('t', {hangs: true}, {timeout})
      .catch((error) => error)
    assert.equal(error.code, 'TIMEOUT')
    assert.match(error.facts.details, /names no request.*No handler/)
  })

  it('answers the request whose own stream carries it', async () => {
    const server = serve({hasStreams: true, on: {'tools/call': (_, peer) => peer.send(stray)}})
    await assert.rejects(server.join().callTool('t'), {code: 'RPC_ERROR'})
  })
})

describe('a question of a legacy server', () => {
  it('on a request’s own stream goes to that call alone', async () => {
    const server = asking(3, {hasStreams: true})
    const [one, other] = [server.join(), server.join()]
    const outcomes = await Promise.all([
      one.callTool('t'),
      one.callTool('t', {asks: true}),
      other.callTool('t', {}, {onElicit: accept('Eve')}),
    ])
    assert.deepEqual(
      outcomes.map(({declined}) => declined?.code),
      [undefined, 'UNANSWERED', undefined],
    )
    assert.equal(outcomes[1].declined.facts.mayHaveRun, undefined)
    assert.deepEqual(answerIn(outcomes[1]), {action: 'decline'})
  })

  it('on a shared stream leaves the open calls in doubt, with their results, and no other', async () => {
    const {callTool} = asking(2).join()
    const open = await Promise.all([callTool('t'), callTool('t', {asks: true})])
    for (const {declined, result} of open)
      assert.deepEqual([declined.facts.mayHaveRun, result.content.length], [true, 1])
    assert.match(open[0].declined.message, /in doubt/)
    assert.equal((await callTool('t')).declined, undefined)
  })

  it('is answered for several calls that share a handler, and declined if they do not', async () => {
    const both = (first, second) => {
      const {callTool} = asking(2).join()
      return Promise.all([callTool('t', {}, {onElicit: first}), callTool('t', {asks: true}, {onElicit: second})])
    }
    const shared = accept('Ada')
    assert.deepEqual((await both(shared, shared)).map(answerIn).at(-1).content, {name: 'Ada'})
    assert.deepEqual((await both(shared, accept('Eve'))).map(answerIn).at(-1), {action: 'decline'})
  })

  it('is never put to one of two callers', async () => {
    const server = asking(2)
    const callers = [server.join(), server.join()]
    const onElicit = () => assert.fail('it was asked')
    const outcomes = await Promise.all(callers.map(({callTool}, index) => callTool('t', {asks: index > 0}, {onElicit})))
    assert.deepEqual(answerIn(outcomes[1]), {action: 'decline'})
    for (const {events} of callers) assert.equal(events.filter(({type}) => type === 'declined').length, 1)
  })

  it('after a cancelled call is answered by the same caller, and not by another', async () => {
    const after = async (isSame) => {
      const server = asking(1)
      const first = server.join()
      await assert.rejects(first.callTool('t', {hangs: true}, {timeout: {isHard: true, seconds: 0.02}}), {
        code: 'TIMEOUT',
      })
      const second = server.join(isSame && {caller: first.requester.caller})
      return answerIn(await second.callTool('t', {asks: true}, {onElicit: accept('Ada')})).action
    }
    assert.deepEqual([await after(true), await after(false)], ['accept', 'decline'])
  })

  it('stops the clock while it is being answered', async () => {
    const onElicit = () => sleep(300).then(accept('Ada'))
    const server = asking(1)
    await server.join().call().connect()
    const outcome = await server.join().callTool('t', {asks: true}, {onElicit, timeout: {isHard: true, seconds: 0.2}})
    assert.equal(answerIn(outcome).action, 'accept')
  })
})

describe('progress and logs', () => {
  it('reach their own call, and a log on a shared stream reaches none', async () => {
    const call = ({_meta: {progressToken}, arguments: {n}}, peer) => {
      peer.notify('notifications/progress', {progress: n, progressToken})
      peer.notify('notifications/message', {data: n, level: 'info'})
      return turn()
        .then(turn)
        .then(() => said(''))
    }
    for (const hasStreams of [true, false]) {
      const {callTool} = serve({hasStreams, on: {'tools/call': call}}).join()
      const seen = {1: [], 2: []}
      const listening = (n) => ({
        onLog: ({data}) => seen[n].push(`log ${data}`),
        onProgress: ({progress}) => seen[n].push(`progress ${progress}`),
      })
      await Promise.all([1, 2].map((n) => callTool('t', {n}, listening(n))))
      for (const n of [1, 2])
        assert.deepEqual(seen[n].sort(), hasStreams ? [`log ${n}`, `progress ${n}`] : [`progress ${n}`])
    }
  })

  it('and a call’s traffic is told to its own requester alone', async () => {
    const server = serve()
    const [one, other] = [server.join(), server.join()]
    await one.callTool('t', {secret: 1})
    const methods = ({events}) => events.flatMap(({method}) => method ?? [])
    assert.deepEqual([methods(one).includes('tools/call'), methods(other).includes('tools/call')], [true, false])
  })
})
