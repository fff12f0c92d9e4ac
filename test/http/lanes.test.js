import assert from 'node:assert/strict'
import {Socket} from 'node:net'

import {endedBy} from '../../src/http/lanes.js'

describe('a socket between two requests', () => {
  it('may fail with no crash, and ends with its connection', () => {
    const closed = new AbortController()
    const socket = endedBy(closed.signal, new Socket())
    assert.doesNotThrow(() => socket.emit('error', new Error('reset')))
    closed.abort()
    assert.equal(socket.destroyed, true)
  })
})
