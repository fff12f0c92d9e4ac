import assert from 'node:assert/strict'

import {StrictCheck} from '../../src/check/strict.ts'
import {TrafficRecord} from '../../src/check/traffic.ts'

const traffic = (direction, body, rest) => ({direction, message: {jsonrpc: '2.0', ...body}, type: 'traffic', ...rest})
const sent = (body) => traffic('sent', body)
const received = (body) => traffic('received', body)
const exchange = (id, method, reply) => [sent({id, method}), received({id, ...reply})]
const noise = (detail) => ({detail, kind: 'noise', type: 'forgiven'})
const mask = (text) => text.replaceAll('hunter2', '***')
const error = {code: -32601, message: 'No'}
const initialized = sent({method: 'notifications/initialized'})

/** The events, and a pattern for each finding. */
const TRAFFIC = {
  'a null where a field should be absent': [
    exchange(1, 'tools/list', {result: {nextCursor: null, tools: []}}),
    /reply to tools\/list nextCursor/,
  ],
  'no serverInfo': [
    exchange(0, 'initialize', {result: {capabilities: {}, protocolVersion: '2025-06-18'}}),
    /initialize serverInfo/,
  ],
  'a log message with no level': [
    [received({method: 'notifications/message', params: {data: 'x'}})],
    /notifications\/message params.level/,
  ],
  'one fault in every reply': [
    [
      ...exchange(1, 'tools/list', {error: null, result: {tools: []}}),
      ...exchange(2, 'ping', {error: null, result: {}}),
    ],
    /invalid-message reply to tools\/list, reply to ping .*"error"/,
  ],
  'an id turned into a string': [[sent({id: 1, method: 'ping'}), received({id: '1', result: {}})], /id is a string/],
  'a response to nothing': [[received({id: 9, result: {}})], /invalid-message .*no open request/],
  'a notification answered with a null id': [
    [initialized, sent({id: 1, method: 'ping'}), received({error, id: null})],
    /^answered-notification/,
  ],
  'a notification answered with an id of zero': [
    [...exchange(0, 'ping', {result: {}}), initialized, received({id: 0, result: {}})],
    /^answered-notification/,
  ],
  'a notification answered with no id': [
    [initialized, noise('{"jsonrpc":"2.0","result":{}}')],
    /^answered-notification/,
  ],
  'a late answer to a request that was given up': [
    [sent({id: 1, method: 'ping'}), sent({method: 'notifications/cancelled'}), received({id: 1, result: {}})],
  ],
  'a probe refused with no id': [[sent({id: 'p', method: 'server/discover'}), received({error, id: null})]],
  'a secret in noise': [[initialized, noise('key hunter2')], /^stdout-noise .*key \*\*\*$/],
}

describe('a record of traffic', () => {
  for (const [title, [events, ...patterns]] of Object.entries(TRAFFIC))
    it(title, () => {
      const record = new TrafficRecord(mask)
      for (const event of events) record.onEvent(event)
      const texts = record.findings().map(({message, place, rule}) => `${rule} ${place} ${message}`)
      assert.equal(texts.length, patterns.length, texts.join('\n'))
      for (const [index, pattern] of patterns.entries()) assert.match(texts[index], pattern)
    })
})

describe('judging a call strictly', () => {
  const MODERN = {_meta: {'io.modelcontextprotocol/protocolVersion': '2026-07-28'}}
  const sound = {content: [{text: 'hi', type: 'text'}]}
  const task = {status: 'completed', taskId: 'x'}

  function setUp() {
    const interaction = {context: {secrets: {mask}}, listeners: new Set()}
    const strict = new StrictCheck(interaction)
    const emit = (event) => interaction.listeners.forEach((listener) => listener(event))
    const call = (replies, params) => {
      const owner = {}
      for (const [method, reply] of Object.entries(replies)) {
        emit(traffic('sent', {id: 1, method, params}, {method, owner}))
        emit(traffic('received', {id: 1, ...reply}, {method, owner}))
      }
      return {call: owner, outputFault: async () => undefined, tool: {name: 't'}}
    }
    return {call, emit, strict}
  }

  const RESULTS = [
    [{result: sound}],
    [{result: {content: [{data: 'AAAA', type: 'image'}]}}, /content.0.mimeType/],
    [{result: {content: [{data: '%', mimeType: 'image/png', type: 'image'}]}}, /content.0.data/],
    [{result: {content: [{type: 'video'}]}}, /content.0.type/],
    [{result: {structuredContent: {}}}, /content: it is required/],
    [{result: {content: 'hi'}}, /content: .*array/],
    [{result: {...sound, isError: null}}, /isError/],
    [{result: {...sound, _meta: null}}, /_meta/],
    [{result: {...sound, structuredContent: [1]}}, /only an object/],
    [{result: {...sound, resultType: 'complete', structuredContent: [1]}}, undefined, MODERN],
    [{result: sound}, /resultType/, MODERN],
    [{result: 'hi'}, /result: /],
    [{error: null, result: sound}, /"error"/],
  ]
  for (const [reply, pattern, params] of RESULTS)
    it(`${pattern ? 'fails' : 'passes'} ${JSON.stringify(reply)}`, async () => {
      const {call, strict} = setUp()
      const fault = await strict.faultOf(call({'tools/call': reply}, params))
      if (pattern) assert.match(`${fault.code} ${fault.message}`, new RegExp(`^PROTOCOL .*${pattern.source}`))
      else assert.equal(fault, undefined)
    })

  it('judges the result of a task in either form, and none of a task left running', async () => {
    const {call, strict} = setUp()
    const legacy = (result) =>
      call({'tools/call': {result: {task}}, 'tasks/get': {result: task}, 'tasks/result': {result}})
    const modern = (result) =>
      call(
        {
          'tools/call': {result: {...task, resultType: 'task'}},
          'tasks/get': {result: {...task, result, resultType: 'complete'}},
        },
        MODERN,
      )
    for (const form of [legacy, modern]) {
      assert.equal(await strict.faultOf(form(sound)), undefined)
      assert.match((await strict.faultOf(form({}))).message, /content/)
    }
    assert.equal(await strict.faultOf({...call({'tools/call': {result: {task}}}), task}), undefined)
  })

  it('keeps calls that overlap apart, and gives the fault of an outputSchema', async () => {
    const {call, strict} = setUp()
    const [bad, good] = [call({'tools/call': {result: {}}}), call({'tools/call': {result: sound}})]
    assert.equal(await strict.faultOf(good), undefined)
    assert.match((await strict.faultOf(bad)).message, /result of t/)
    assert.equal((await strict.faultOf({...good, outputFault: async () => 'Off.'})).message, 'Off.')
  })

  it('fails one call for a line of noise, however many interactions heard it', async () => {
    const {call, emit, strict} = setUp()
    const [line, event] = [{listeners: new Set()}, noise('key hunter2')]
    strict.watch(line)
    emit(event)
    line.listeners.forEach((listener) => listener(event))
    assert.match((await strict.faultOf(call({'tools/call': {result: sound}}))).message, /A line is .*key \*\*\*$/)
    assert.equal(await strict.faultOf(call({'tools/call': {result: sound}})), undefined)
  })
})
