/* eslint-disable no-control-regex */
import assert from 'node:assert/strict'

import fc from 'fast-check'
import stringWidth from 'string-width'

import {escapeControls, oneLine, truncate} from '../../src/text/escape.ts'
import {Notices} from '../../src/terminal/notices.ts'
import {Secrets} from '../../src/text/secrets.ts'
import {property} from '../support/properties.js'

const hostile = fc.string({
  unit: fc.constantFrom('\x1b', '\x1b[', '\x1b[8m', '\x1b[31m', ...'[]m;2J\x07\x9b\x9d\r\n\b\0é'),
  size: 'medium',
})

describe('a server’s text', () => {
  property('holds no control sequence but colour', hostile, (text) => {
    assert.doesNotMatch(escapeControls(text, true).replace(/\x1b\[[\d;]*m/g, ''), /[\0-\x08\x0b-\x1f\x7f-\x9f]/)
    assert.doesNotMatch(escapeControls(text, false), /[\0-\x08\x0b-\x1f\x7f-\x9f]/)
    assert.doesNotMatch(oneLine(text), /[\0-\x1f\x7f-\x9f]/)
  })

  it('keeps colour, ends it, and cannot hide text', () => {
    assert.equal(escapeControls('\x1b[1;31ma\x1b[8mb', true), '\x1b[1;31mab\x1b[0m')
  })

  it('fits a status line into the terminal, however wide its characters', async () => {
    for (const unit of ['x', '語', '😀', 'x語']) {
      let written
      new Notices({columns: 40, write: async (text) => (written = text)}, false).status(`██░░ ${unit.repeat(50)}`)
      assert.ok(stringWidth(written) < 40 && stringWidth(written) > 15, written)
    }
  })
})

describe('secrets', () => {
  const mask = (entry, text, inherited) => {
    const secrets = new Secrets()
    secrets.addServer(entry, inherited)
    return secrets.mask(text)
  }
  const SECRET = 'hunter2hunter2'
  const ENTRIES = [
    {headers: {Authorization: `Bearer ${SECRET}`}},
    {headers: {Authorization: `ApiKey ${SECRET}`}},
    {headers: {Cookie: `a=b; id=${SECRET}`}},
    {headers: {'X-Odd': SECRET}},
    {headers: {'Content-Token': SECRET}},
    {url: `http://me:${SECRET}@host/`},
    {url: `http://host/?k=${SECRET}`},
    {env: {ANYTHING: SECRET}},
    {env: {DB: `postgres://me:${SECRET}@host/db`}},
    {env: {PRIVATE_KEY: `-----BEGIN-----\n${SECRET}\n-----END-----`}},
    {args: ['--token', SECRET]},
    {args: [`--url=http://host/?k=${SECRET}`]},
  ]
  for (const entry of ENTRIES)
    it(`are found in ${JSON.stringify(entry)}`, () => assert.equal(mask(entry, `a ${SECRET} b`), 'a *** b'))

  it('are masked when they start with a slash, are cut short, or are a short password', () => {
    assert.equal(mask({env: {SECRET_KEY: '/k3Jd+9x/Qq'}}, '/k3Jd+9x/Qq'), '***')
    assert.equal(mask({env: {KEY: SECRET}}, truncate(`is ${SECRET}`, 15)), 'is ***…')
    assert.equal(mask({}, 'http://me:abc@host:80/'), 'http://me:***@host:80/')
  })

  it('are not seen in paths, switches or ordinary inherited variables', () => {
    const env = {KEY_FILE: '/etc/key', LANG: 'en_GB.UTF-8', USE_AUTH: 'true'}
    assert.equal(mask({env}, '/etc/key en_GB.UTF-8 true', {LANG: env.LANG}), '/etc/key en_GB.UTF-8 true')
  })
})
