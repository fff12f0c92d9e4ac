import assert from 'node:assert/strict'

import {checkEndpoint} from '../../src/auth/oauth-fetch.js'
import {shownUrl} from '../../src/auth/status.js'

describe('the URLs of a login', () => {
  const isAllowed = (server, endpoint) => {
    try {
      checkEndpoint({url: new URL(server)}, endpoint)
      return true
    } catch (error) {
      assert.equal(error.code, 'AUTH_FAILED')
      return false
    }
  }
  const endpoints = [
    'https://id.example',
    'http://id.example',
    'http://localhost:1',
    'https://127.0.0.1',
    'ftp://localhost',
  ]

  it('are https, and never on this machine, for a remote server', () => {
    assert.deepEqual(
      endpoints.filter((url) => isAllowed('https://mcp.example', url)),
      ['https://id.example'],
    )
  })

  it('may be on this machine for a server that is', () => {
    const allowed = ['https://id.example', 'http://localhost:1', 'https://127.0.0.1']
    assert.deepEqual(
      endpoints.filter((url) => isAllowed('http://[::1]:2', url)),
      allowed,
    )
  })

  it('are shown without a key that they hold', () => {
    assert.equal(shownUrl('https://mcp.example/mcp?key=abcdef&v=2'), 'https://mcp.example/mcp?key=***&v=2')
  })
})
