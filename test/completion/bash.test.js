import assert from 'node:assert/strict'
import {execFileSync} from 'node:child_process'

import fc from 'fast-check'

import {bash, quoteWithin, splitUnfinished} from '../../src/completion/bash.js'
import {needs} from '../support/processes.js'

const text = fc.string({unit: fc.constantFrom(...'ab ü\'"\\$`(){}[]!*?~#&|;<>=:@-')})
const quote = fc.constantFrom('', "'", '"')

describe('words in bash', () => {
  it('reads back what it has quoted, with the quote still open', () => {
    const holds = (open, word) =>
      assert.deepEqual(splitUnfinished(`a  ${open}${quoteWithin(open, word)}`), {
        endsInBackslash: false,
        isInExpansion: false,
        quote: open,
        words: ['a', word],
      })
    fc.assert(fc.property(quote, text, holds), {numRuns: 1000, seed: 1})
  })

  it('quotes so that bash reads the same text', function () {
    const samples = fc.sample(fc.tuple(quote, text), {numRuns: 1000, seed: 2})
    const words = samples.map(([open, word]) => `x${open}${quoteWithin(open, word)}${open}`)
    const printed = execFileSync(needs(this, 'bash'), {encoding: 'utf8', input: `printf '%s\\n' ${words.join(' ')}`})
    assert.equal(printed, samples.map(([, word]) => `x${word}\n`).join(''))
  })

  it('adds nothing to an expansion that the user has begun', async () => {
    const answer = (typed) =>
      bash.answer([`mcpcli call ${typed}`, '', ''], async (words) => [{word: `${words.at(-1)}x`}])
    for (const typed of ['$', '"$', '"$(', '`', "$'", '${']) assert.deepEqual(await answer(typed), [], typed)
    for (const typed of ['\\$', '$HOME/', "'$('"]) assert.deepEqual(await answer(typed), ['x '], typed)
  })
})
