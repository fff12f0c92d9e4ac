import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'

import {EXIT_STATUS} from '../src/errors.ts'
import * as limits from '../src/limits.ts'

const page = readFileSync(new URL('../docs/errors.md', import.meta.url), 'utf8')

describe('docs/errors.md', () => {
  it('lists every code with its exit status, and no other', () => {
    const rows = [...page.matchAll(/^\| `(\w+)` \| (\d+) \|/gm)].map(([, code, status]) => [code, Number(status)])
    assert.deepEqual(Object.fromEntries(rows), {...EXIT_STATUS})
  })

  it('states every limit', () => {
    const PHRASES = {
      MAX_CHECK_MS: (ms) => `${ms / 1000} s`,
      MAX_MESSAGE_BYTES: (bytes) => `${bytes / 2 ** 20} MiB`,
      MAX_NESTING: (count) => `${count} levels`,
      MAX_PAGES: (count) => `${count} pages`,
      MAX_QUESTION_ROUNDS: (count) => `${count} rounds`,
      MAX_REDIRECTS: (count) => `${count} redirects`,
    }
    for (const name of Object.keys(limits).filter((name) => name.startsWith('MAX_')))
      assert.ok(page.includes(`| ${PHRASES[name]?.(limits[name])}`), name)
  })
})
