import assert from 'node:assert/strict'

import fc from 'fast-check'

import {plainlyFits} from '../../src/schema/plain-fit.ts'
import {findMisfits} from '../../src/schema/validator.ts'
import {property} from '../support/properties.js'

const key = fc.constantFrom('a', 'b')
const type = fc.constantFrom('string', 'number', 'integer', 'boolean', 'array', 'object', 'null')
const leaf = fc.constantFrom(0, 1, 1.5, '', 'a', true, null)
const rarely = (arbitrary) => fc.oneof({arbitrary: fc.constant(undefined), weight: 5}, {arbitrary, weight: 1})
const {schema, value} = fc.letrec((tie) => ({
  value: fc.oneof({maxDepth: 2}, leaf, fc.array(tie('value'), {maxLength: 2}), fc.dictionary(key, tie('value'))),
  inner: fc.oneof({maxDepth: 2}, fc.boolean(), tie('schema')),
  schema: fc.record({
    additionalProperties: rarely(tie('inner')),
    allOf: rarely(fc.tuple(tie('inner'), tie('inner'))),
    anyOf: rarely(fc.tuple(tie('inner'), tie('inner'))),
    const: rarely(leaf),
    enum: rarely(fc.tuple(leaf, leaf)),
    items: rarely(tie('inner')),
    maximum: rarely(fc.nat(1)),
    minimum: rarely(fc.nat(1)),
    minLength: rarely(fc.constant(1)),
    properties: rarely(fc.dictionary(key, tie('inner'))),
    required: rarely(fc.tuple(key)),
    type: rarely(fc.oneof(type, fc.uniqueArray(type, {minLength: 1}))),
  }),
}))

describe('the quick check of a result', () => {
  property('never passes what Ajv refuses', schema, fc.array(value, {minLength: 20}), (drawn, values) => {
    const whole = JSON.parse(JSON.stringify({$defs: {it: drawn}, $ref: '#/$defs/it'}))
    for (const one of values) if (plainlyFits(whole, one)) assert.deepEqual(findMisfits(whole, one), [])
  })

  it('passes what pydantic and zod usually write', () => {
    const row = {
      additionalProperties: false,
      properties: {n: {anyOf: [{type: 'integer'}, {type: 'null'}], title: 'N'}},
      required: ['n'],
    }
    const whole = {
      $defs: {row},
      $schema: 'x',
      properties: {rows: {items: {$ref: '#/$defs/row'}}},
      'x-fastmcp-wrap-result': true,
    }
    assert.ok(plainlyFits(whole, {rows: [{n: 1}, {n: null}]}))
    assert.ok(!plainlyFits(whole, {rows: [{n: 'x'}]}))
  })

  it('gives up on a schema whose references multiply', () => {
    const twice = (to) => [{$ref: `#/$defs/${to}`}, {$ref: `#/$defs/${to}`}]
    assert.ok(!plainlyFits({$defs: {a: {anyOf: twice('a')}}, $ref: '#/$defs/a'}, 1))
    const $defs = Object.fromEntries(
      Array.from({length: 14}, (_, n) => [
        n,
        {
          allOf: Array(10)
            .fill(twice(n + 1))
            .flat(),
        },
      ]),
    )
    assert.ok(!plainlyFits({$defs: {...$defs, 14: true}, $ref: '#/$defs/0'}, 1))
  })
})
