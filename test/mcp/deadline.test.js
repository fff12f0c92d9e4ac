import assert from 'node:assert/strict'
import {once} from 'node:events'
import {mock} from 'node:test'
import {setTimeout as sleep} from 'node:timers/promises'

import {Deadline, DEFAULT_TIMEOUT} from '../../src/mcp/deadline.ts'

/** The second at which it fires, when progress comes at these seconds. */
function firesAt(timeout, progressAt = []) {
  mock.timers.enable({apis: ['Date', 'setTimeout']})
  try {
    const deadline = new Deadline(timeout, 'a reply', new AbortController().signal)
    deadline.run()
    for (let second = 1; second <= 1000; second++) {
      mock.timers.tick(1000)
      mock.timers.tick(0)
      if (deadline.signal.aborted) return second
      if (progressAt.includes(second)) deadline.noteProgress()
    }
    return undefined
  } finally {
    mock.timers.reset()
  }
}

describe('the clock of a request', () => {
  it('runs for 30 s by default, and starts again on progress', () => {
    assert.equal(firesAt(DEFAULT_TIMEOUT), 30)
    assert.equal(firesAt(DEFAULT_TIMEOUT, [20, 45, 70]), 100)
  })

  it('is hard when it is given', () => assert.equal(firesAt({isHard: true, seconds: 30}, [20]), 30))

  it('gives a process that was suspended past its end the time to read a reply', async () => {
    const deadline = new Deadline({isHard: true, seconds: 0.1}, 'a reply', new AbortController().signal)
    deadline.run()
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400)
    await sleep(20)
    assert.equal(deadline.signal.aborted, false)
    await once(deadline.signal, 'abort')
  })

  it('never fires for 0, or soon for a very long time', () => {
    for (const seconds of [0, 1e12]) assert.equal(firesAt({isHard: true, seconds}), undefined)
  })
})
