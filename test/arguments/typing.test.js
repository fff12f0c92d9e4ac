import assert from 'node:assert/strict'

import fc from 'fast-check'

import {typeText} from '../../src/arguments/typing.ts'
import {stringifyJson} from '../../src/json/exact.ts'
import {Shape} from '../../src/schema/shape.ts'
import {anyJson, anyText, property} from '../support/properties.js'

/** The JSON that goes on the wire. */
const sent = (text, schema, isFromFile) => stringifyJson(typeText(text, Shape.of(schema), {isFromFile}))
const numeric = fc.stringMatching(/^[+-]?\d{1,22}(\.\d{1,22})?(e-?\d{1,3})?$/)
const trickyText = fc.oneof(anyText, numeric, fc.constantFrom('true', 'null', '[1]', '{}', ''))

/** A decimal as whole digits and a power of ten, so that equal values compare equal. */
function canonical(literal) {
  const [, whole, fraction = '', exponent = '0'] = /^([+-]?\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/.exec(literal)
  let [digits, power] = [BigInt(whole + fraction), Number(exponent) - fraction.length]
  for (; digits !== 0n && digits % 10n === 0n; power++) digits /= 10n
  return digits === 0n ? [0n, 0] : [digits, power]
}

const DISGUISES = [
  (schema) => ({$defs: {'a/b': schema}, $ref: '#/$defs/a~1b'}),
  (schema) => ({$defs: {a: {$anchor: 'it', ...schema}}, $ref: '#it'}),
  (schema) => ({allOf: [{description: 'x'}, schema]}),
  (schema) => ({anyOf: [schema]}),
  (schema) => ({oneOf: [{allOf: [schema]}, schema]}),
  (schema) => ({type: [schema.type]}),
]

describe('typing', () => {
  property('a string stays a string, also beside null', trickyText, (text) => {
    assert.equal(sent(text, {type: 'string'}), JSON.stringify(text))
    assert.equal(sent(text, {type: ['string', 'null']}), JSON.stringify(text))
  })

  property(
    'a number is valid JSON and is never rounded',
    numeric,
    fc.constantFrom('number', 'integer'),
    (text, type) => {
      assert.equal(typeof JSON.parse(sent(text, {type})), 'number')
      assert.deepEqual(canonical(sent(text, {type})), canonical(text))
    },
  )

  property('beside a string, a number prints back the same', trickyText, (text) => {
    assert.ok([text, JSON.stringify(text)].includes(sent(text, {type: ['string', 'number']})))
  })

  property('with no type, only a plain decimal is a number', trickyText, (text) => {
    if (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)) assert.deepEqual(canonical(sent(text, {})), canonical(text))
    else assert.equal(sent(text, {}), JSON.stringify(text))
  })

  property('an array or an object is parsed', fc.array(anyJson), (list) => {
    assert.deepEqual(typeText(JSON.stringify(list), Shape.of({type: 'array'})), list)
    assert.deepEqual(typeText(JSON.stringify({list}), Shape.of({type: 'object'})), {list})
  })

  const anyType = fc.constantFrom('string', 'number', 'integer', 'boolean', 'array', 'object', 'null')
  property('the type is found through any disguise', trickyText, anyType, (text, type) => {
    for (const disguise of DISGUISES) assert.equal(sent(text, disguise({type})), sent(text, {type}))
  })

  const TABLE = [
    [{type: 'integer'}, {'-4': '-4', 1.5: '1.5', '2e3': '2000', '08': '8', '+.5': '0.5', '5.': '5'}],
    [
      {type: 'number'},
      {'0x10': '"0x10"', Infinity: '"Infinity"', '': '""', ' ': '" "', '1,5': '"1,5"', null: '"null"'},
    ],
    [{type: 'boolean'}, {TRUE: 'true', Yes: 'true', 1: 'true', false: 'false', nO: 'false', 0: 'false'}],
    [{type: 'boolean'}, {on: 'true', Y: 'true', OFF: 'false', n: 'false', nope: '"nope"'}],
    [{type: ['integer', 'null']}, {null: 'null', 7: '7'}],
    [{nullable: true, type: 'integer'}, {null: 'null'}],
    [
      {type: ['string', 'number']},
      {'1.10': '"1.10"', 1.1: '1.1', '007': '"007"', '1e3': '"1e3"', '12e4567': '"12e4567"'},
    ],
    [{type: 'array'}, {'a,b': '"a,b"', '{}': '"{}"', '[9007199254740993]': '[9007199254740993]'}],
    [{enum: [1, '2', true]}, {1: '1', 2: '"2"', true: 'true'}],
    [{const: '5'}, {5: '"5"'}],
    [{anyOf: [{const: 'auto'}, {type: 'integer'}]}, {auto: '"auto"', '08': '8'}],
    [{$ref: '#/nowhere'}, {1: '1', '01': '"01"', true: '"true"'}],
    [{anyOf: [{$ref: '#'}, {type: 'boolean'}]}, {yes: 'true'}],
  ]
  for (const [schema, cases] of TABLE)
    it(`follows ${JSON.stringify(schema)}`, () => {
      for (const [text, expected] of Object.entries(cases)) assert.equal(sent(text, schema), expected, text)
    })

  property('inside a free-form object, every value prints back as it was typed', trickyText, (text) => {
    const value = typeText(text, Shape.of({}), {isNested: true})
    assert.equal(typeof value === 'string' ? value : stringifyJson(value), text)
  })

  it('takes the line end of a file as part of a string only', () => {
    assert.equal(sent('5\r\n', {type: 'string'}, true), '"5\\r\\n"')
    assert.equal(sent('5\r\n', {type: 'integer'}, true), '5')
    assert.equal(sent('x\n', {type: 'integer'}, true), '"x\\n"')
  })

  it('reads a long run of zeros in linear time', () => {
    const zeros = `${'0'.repeat(2e6)}x`
    assert.equal(typeText(zeros, Shape.of({type: 'number'})), zeros)
  })
})
