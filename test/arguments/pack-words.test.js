import assert from 'node:assert/strict'

import {Args, Flags, Parser} from '@oclif/core'
import fc from 'fast-check'

import {packWords} from '../../src/arguments/pack-words.ts'
import {property} from '../support/properties.js'

const command = {
  args: {tool: Args.string({ignoreStdin: true})},
  flags: {env: Flags.string({char: 'e', multiple: true, multipleNonGreedy: true}), json: Flags.boolean()},
  strict: false,
}

async function parse(argv, unpack) {
  const {args, flags, raw} = await Parser.parse(argv, command)
  return {args, flags, words: raw.filter(({type}) => type === 'arg').flatMap(({input}) => unpack(input))}
}

describe('packing a long command line', () => {
  const pairs = fc.array(fc.constantFrom('a=1', 'b=2', 'c', ''), {maxLength: 20, size: 'max'})
  const flag = fc.constantFrom(['--json'], ['-e', 'A=1'], ['--env=B=2'], ['--'])
  property('changes nothing that the parser finds', fc.array(fc.oneof(pairs, flag)), async (parts) => {
    const {argv, unpack} = packWords(parts.flat())
    assert.deepEqual(await parse(argv, unpack), await parse(parts.flat(), (word) => [word]))
  })

  it('leaves the parser a few words of thousands', () =>
    assert.equal(packWords(Array.from({length: 5000}, () => 'a=1')).argv.length, 9))
})
