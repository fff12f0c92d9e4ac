import assert from 'node:assert/strict'

import {networkFailure} from '../../src/http/failures.ts'

const failure = (code, syscall = 'connect') => Object.assign(new Error(`${syscall} ${code}`), {code, syscall})
const explain = (error) => networkFailure(error, new URL('https://host/'))

describe('a network failure', () => {
  it('names what the most telling of a host’s addresses met', () => {
    const across = (...codes) => explain(new AggregateError(codes.map((code) => failure(code)))).message
    assert.match(across('EADDRNOTAVAIL', 'ECONNREFUSED'), /connection was refused/)
    assert.match(across('ENETUNREACH', 'ETIMEDOUT'), /does not answer/)
    assert.match(across('ENETUNREACH', 'ENETUNREACH'), /network is unreachable/)
  })

  it('counts as unsent only while connecting', () => {
    assert.equal(explain(failure('ETIMEDOUT')).facts.unsent, true)
    assert.equal(explain(failure('ETIMEDOUT', 'read')).facts.unsent, undefined)
  })
})
