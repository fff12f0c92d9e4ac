import assert from 'node:assert/strict'

import fc from 'fast-check'

import {isExempt} from '../../src/http/no-proxy.js'
import {chooseProxy} from '../../src/http/proxy.js'

const SEEDED = {numRuns: 200, seed: 1}

describe('NO_PROXY', () => {
  it('matches names, subdomains, ports, addresses and ranges', () => {
    const cases = {
      'https://a.example': [
        ['*', 'example', '.example', '*.example', 'x A.EXAMPLE.', 'a.example:443'],
        ['', 'xample', 'b.a.example', 'a.example:80', '.'],
      ],
      'http://192.0.2.7:8080': [
        ['192.0.2.7', '192.0.2.0/24', '192.0.2.7:8080'],
        ['2.7', '192.0.3.0/24', '192.0.2.7/33', '192.0.2.7/', '::/0'],
      ],
      'http://[2001:db8::1]:81': [
        ['2001:db8::1', '[2001:db8::1]', '[2001:db8::1]:81', '2001:db8::/32'],
        ['[2001:db8::1]:82', '::1'],
      ],
    }
    for (const [url, [matching, others]] of Object.entries(cases))
      assert.deepEqual(
        [...matching, ...others].filter((list) => isExempt(new URL(url), list)),
        matching,
      )
  })

  it('finds a host among any other text', () => {
    const host = fc.oneof(fc.domain(), fc.ipV4()).filter((name) => URL.canParse(`http://${name}`))
    const holds = (name, before, after) => isExempt(new URL(`http://${name}`), `${before},${name},${after}`)
    fc.assert(fc.property(host, fc.string(), fc.string(), holds), SEEDED)
  })
})

describe('choosing a proxy', () => {
  const choose = (url, HTTP_PROXY) => chooseProxy(new URL(url), 'HTTP_PROXY', {HTTP_PROXY})?.proxy.host

  it('sends this machine’s own traffic only to a proxy on this machine', () => {
    for (const url of ['http://localhost:1', 'http://127.0.0.2', 'http://[::1]', 'http://a.localhost']) {
      assert.equal(choose(url, 'proxy.example:3128'), undefined)
      assert.equal(choose(url, 'localhost:3128'), 'localhost:3128')
    }
    assert.equal(choose('http://127.0.0.1.example', 'proxy.example:3128'), 'proxy.example:3128')
  })

  it('refuses a value that it cannot use, without quoting it', () => {
    for (const value of ['socks5://me:hunter2@proxy.example', 'http://me:hunter2@'])
      assert.throws(
        () => choose('http://a.example', value),
        ({code, message}) => code === 'CONFIG' && !message.includes('hunter2'),
      )
  })
})
