import assert from 'node:assert/strict'

import {Notices} from '../../src/terminal/notices.js'

/** A reader that takes nothing until it is told to. */
function slowReader() {
  const [writes, waiting] = [[], []]
  const write = (text) => new Promise((done) => writes.push(text) && waiting.push(done))
  const catchUp = async () => {
    while (waiting.length > 0) await new Promise((done) => setImmediate(done, waiting.shift()()))
  }
  return {catchUp, notices: new Notices({columns: 80, isTerminal: false, write}, false), writes}
}

describe('a log behind a slow reader', () => {
  it('loses nothing of a burst, and keeps its order', async () => {
    const {catchUp, notices, writes} = slowReader()
    const lines = Array.from({length: 50_000}, (_, index) => `${index}\n`)
    for (const line of lines) notices.log(line)
    await catchUp()
    assert.equal(writes.join(''), lines.join(''))
    assert.ok(writes.length < 100)
  })

  it('holds a bounded amount, counts what it dropped, and never drops a warning', async () => {
    const {catchUp, notices, writes} = slowReader()
    for (let index = 0; index < 20_000; index++) notices.log('x'.repeat(1000))
    notices.warn('kept')
    notices.log('after')
    await Promise.all([notices.flush(), catchUp()])
    const text = writes.join('')
    const [, dropped] = /\[(\d+) lines dropped.*\nWarning: kept\nafter\n$/.exec(text)
    assert.equal(text.match(/^x/gm).length + Number(dropped), 20_000)
    assert.ok(text.length < 3e6)
  })
})
