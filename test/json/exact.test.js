import assert from 'node:assert/strict'

import fc from 'fast-check'

import {numberFrom, stringifyJson} from '../../src/json/exact.ts'
import {parseJson, parseUserJson, parseVerbatim} from '../../src/json/parse.ts'
import {jsonPieces, textPieces} from '../../src/json/pieces.ts'
import {anyJson, anyText, property} from '../support/properties.js'

const large = fc.tuple(fc.bigInt(2n ** 53n, 10n ** 40n), fc.constantFrom('', '-')).map(([n, sign]) => sign + n)
const key = fc.oneof(anyText, fc.constantFrom('__proto__', '0', '1', 'length'))
const {tree} = fc.letrec((tie) => ({
  tree: fc.oneof(
    {maxDepth: 4},
    large.map(numberFrom),
    large,
    fc.oneof(anyText, fc.integer(), fc.constantFrom(null, true, 0.1, 1e300)),
    fc.array(tie('tree'), {maxLength: 5}),
    fc.array(fc.tuple(key, tie('tree')), {maxLength: 5}).map(Object.fromEntries),
  ),
}))

describe('exact JSON', () => {
  property(
    'large integers survive anywhere, and digits in a string stay a string',
    tree,
    fc.nat(3),
    (value, indent) => {
      assert.deepEqual(parseJson(stringifyJson(value, indent)), value)
    },
  )

  property('a large integer is written as its digits', large, (digits) => {
    assert.equal(stringifyJson(parseJson(`{"a": ["${digits}", ${digits}]}`)), `{"a":["${digits}",${digits}]}`)
  })

  property('ordinary JSON reads and prints as it does natively', anyJson, (value) => {
    assert.deepEqual(parseUserJson(JSON.stringify(value)), value)
    assert.equal(stringifyJson(value), JSON.stringify(value))
  })

  property('pieces join to the whole', fc.oneof(tree, anyJson), fc.integer({max: 200, min: 1}), (value, length) => {
    assert.equal([...jsonPieces(value, length)].join(''), stringifyJson(value, 2))
  })

  property('no piece of text cuts a character', anyText, fc.integer({max: 5, min: 1}), (text, length) => {
    assert.equal([...textPieces(text, length)].map((piece) => piece.toWellFormed()).join(''), text)
  })

  it('keeps the last of a repeated key', () => {
    const reread = (text) => stringifyJson(parseJson(text))
    assert.equal(reread('{"a":9007199254740993,"a":9007199254740992}'), '{"a":9007199254740992}')
    assert.equal(reread('{"a":[9007199254740993],"a":"x","b":1e400}'), '{"a":"x","b":1e400}')
  })

  it('keeps the long decimals that a user gives', () => {
    assert.equal(
      stringifyJson(parseUserJson('[0.12345678901234567890123,1e-400]')),
      '[0.12345678901234567890123,1e-400]',
    )
  })

  const literal = fc.stringMatching(/^-?(?:0|[1-9]\d{0,20})(?:\.0{0,8}\d{1,20})?(?:[eE][+-]?\d{1,3})?$/)
  property('a message that is passed on keeps each number as it was written', literal, (number) => {
    for (const text of [`{"result":{"id":${number}}}`, `{"params":{"a":[1,${number},"${number}"]}}`])
      assert.equal(stringifyJson(parseVerbatim(text)), text)
  })

  it('reads as numbers those that the protocol compares', () => {
    assert.deepEqual(parseVerbatim('{"id":1.000000001E9,"error":{"code":-32601.0},"params":{"progress":1.0}}'), {
      error: {code: -32601},
      id: 1_000_000_001,
      params: {progress: 1},
    })
  })

  it('reads and prints up to the nesting limit, and refuses more', () => {
    const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`
    assert.equal([...jsonPieces(parseJson(nested(1000)), 10)].join('').replace(/\s/g, ''), nested(1000))
    for (const depth of [1001, 1e6]) assert.throws(() => parseJson(nested(depth)), {code: 'LIMIT', message: /1000/})
  })
})
