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

  it('suggests a private authority only for a certificate that one could mend', () => {
    const suggests = (code) => explain(failure(code, 'tls')).hint.includes('NODE_EXTRA_CA_CERTS')
    const codes = ['SELF_SIGNED_CERT_IN_CHAIN', 'ERR_TLS_CERT_ALTNAME_INVALID', 'CERT_HAS_EXPIRED']
    assert.deepEqual(codes.map(suggests), [true, false, false])
  })

  it('counts as unsent only while connecting', () => {
    assert.equal(explain(failure('ETIMEDOUT')).facts.unsent, true)
    assert.equal(explain(failure('ETIMEDOUT', 'read')).facts.unsent, undefined)
  })
})
