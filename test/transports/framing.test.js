import assert from 'node:assert/strict'

import fc from 'fast-check'

import {LineSplitter} from '../../src/json/framing.ts'
import {parseJson} from '../../src/json/parse.ts'
import {readEvents} from '../../src/transports/built-in/event-stream.ts'
import {deliverText} from '../../src/transports/built-in/received.ts'
import {anyText, cutAt, cutPoints, property} from '../support/properties.js'

const message = fc.tuple(fc.nat(), anyText).map(([id, text]) => ({jsonrpc: '2.0', id, result: {text}}))
const messages = fc.array(message, {maxLength: 5})
const mark = fc.constantFrom('', '\uFEFF')

function readLines(chunks) {
  const [splitter, found] = [new LineSplitter('A line'), []]
  const lines = [...chunks.flatMap((chunk) => splitter.push(chunk)), splitter.end()]
  for (const line of lines) deliverText(line, {forgive() {}, parse: parseJson}, (one) => found.push(one))
  return found
}

async function eventsIn(chunks) {
  const events = []
  for await (const event of readEvents(chunks)) events.push(event)
  return events
}

describe('framing', () => {
  const lineEnd = fc.constantFrom('\n', '\r\n', '\n\n')
  property('lines may be cut at any byte', messages, lineEnd, mark, cutPoints, (sent, end, start, points) => {
    const bytes = Buffer.from(start + sent.map((one) => JSON.stringify(one)).join(end))
    assert.deepEqual(readLines(cutAt(bytes, points)), sent)
  })

  const noise = fc.constantFrom('', '\n', 'Loading…', '50%\r', 'a "quote\n', '{oops\n', '{"jsonrpc":"2.0", cut\n', '} ')
  property(
    'noise before, after and between messages hides none',
    fc.array(fc.tuple(noise, message)),
    noise,
    (parts, last) => {
      const text = parts.map(([before, one]) => before + JSON.stringify(one)).join('') + last
      assert.deepEqual(
        readLines([Buffer.from(text)]),
        parts.map(([, one]) => one),
      )
    },
  )

  const eventEnd = fc.constantFrom('\n', '\r\n', '\r')
  property('events may be cut at any byte', messages, eventEnd, mark, cutPoints, async (sent, end, start, points) => {
    const lines = sent.flatMap((one) => [
      ...JSON.stringify(one, undefined, 1)
        .split('\n')
        .map((line) => `data: ${line}`),
      ': ping',
      '',
    ])
    const events = await eventsIn(cutAt(Buffer.from(start + lines.join(end)), points))
    assert.deepEqual(
      events.map(({data}) => JSON.parse(data)),
      sent,
    )
  })

  it('resumes after no event that the stream ended in', async () => {
    const events = await eventsIn([Buffer.from('id: 1\ndata: a\n\nid: 2\ndata: b')])
    assert.deepEqual(
      events.map(({data, id}) => [data, id]),
      [
        ['a', '1'],
        ['b', undefined],
      ],
    )
  })

  it('keeps every character of a large message that is nearly all ASCII', () => {
    const sent = {text: `${'x'.repeat(1000)}é\\€"😀`.repeat(17_000)}
    assert.ok(readLines(cutAt(Buffer.from(JSON.stringify(sent)), [1001, 9e6]))[0].text === sent.text)
  })

  it('takes a line of 256 MiB, and refuses a longer one before it ends', () => {
    const [splitter, mebibyte] = [new LineSplitter('A line'), Buffer.alloc(2 ** 20, 'x')]
    const fill = () => Array.from({length: 256}, () => splitter.push(mebibyte))
    fill()
    assert.equal(splitter.push(Buffer.from('\n'))[0].length, 2 ** 28)
    fill()
    assert.throws(() => splitter.push(mebibyte), {code: 'LIMIT', message: /256 MiB/})
  })

  it('refuses an event whose many lines pass the limit', () => {
    const line = Buffer.from(`data: ${'x'.repeat(2 ** 20)}\n`)
    return assert.rejects(eventsIn(Array(260).fill(line)), {code: 'LIMIT'})
  })
})
