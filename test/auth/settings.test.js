import assert from 'node:assert/strict'

import {checkFlags, mergeChoices, settingsOf, withPort} from '../../src/auth/settings.js'

describe('the settings of a login', () => {
  it('take a redirect only to this machine', () => {
    for (const redirectUri of ['http://localhost', 'http://[::1]:8/a?b=c', 'http://127.0.0.1:80/'])
      assert.equal(settingsOf({oauth: {redirectUri}}).redirectUri, redirectUri)
    const others = ['https://localhost/', 'http://example.com/', 'http://localhost@example.com/', 'http://localhost/#a']
    for (const redirectUri of [...others, 'http://localhost:99999/', 'localhost:8', 'app://done', ''])
      assert.throws(() => checkFlags({redirectUri}), {code: 'USAGE', message: /^--redirect-uri is not/})
  })

  it('change nothing in a redirect URI but its port', () => {
    assert.equal(withPort('http://localhost', 8), 'http://localhost:8')
    assert.equal(withPort('http://[::1]:0/a%2fb?c=:1', 80), 'http://[::1]:80/a%2fb?c=:1')
  })

  it('leave state, PKCE and the redirect to mcpcli', () => {
    for (const name of ['state', 'code_challenge', 'code_challenge_method', 'redirect_uri']) {
      assert.throws(() => checkFlags({parameters: {[name]: 'x'}}), {code: 'USAGE', message: /^--auth-param cannot set/})
      assert.throws(() => settingsOf({oauth: {parameters: {[name]: ''}}}), {code: 'CONFIG'})
    }
  })

  it('name the key of an entry that is wrong', () => {
    const wrong = {
      callbackPort: 'x',
      clientId: 12,
      clientMetadataUrl: 'http://a/b',
      issuer: 'a',
      parameters: ['a'],
      resource: true,
    }
    for (const [key, value] of Object.entries(wrong))
      assert.throws(() => settingsOf({oauth: {[key]: value}}), {code: 'CONFIG', message: new RegExp(`oauth.${key} `)})
    assert.throws(() => settingsOf({oauth: false}), {message: /turns OAuth off/})
    assert.deepEqual(settingsOf({oauth: {parameters: {max_age: 0}}}).parameters, {max_age: '0'})
  })

  it('come from flags, then the entry, then the last login', () => {
    const last = {callbackPort: 1, choices: {issuer: 'a:last', parameters: {last: '1'}, resource: 'a:last'}}
    const entry = {parameters: {both: 'entry', entry: '1'}, redirectUri: 'http://localhost:2/', resource: 'a:entry'}
    assert.equal(mergeChoices({}, entry, last).callbackPort, 2)
    assert.deepEqual(mergeChoices({callbackPort: 3, parameters: {both: 'flag'}, resource: false}, entry, last), {
      callbackPort: 3,
      choices: {
        issuer: 'a:last',
        parameters: {both: 'flag', entry: '1'},
        redirectUri: entry.redirectUri,
        resource: false,
      },
    })
  })
})
