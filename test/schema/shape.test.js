import assert from 'node:assert/strict'

import {Shape} from '../../src/schema/shape.ts'

describe('the shape of a schema', () => {
  it('is still read when a chain of unions is longer than the stack', () => {
    const link = (_, index) => [index, {anyOf: [{$ref: `#/$defs/${index + 1}`}, {type: 'integer'}]}]
    const $defs = {...Object.fromEntries(Array.from({length: 20_000}, link)), 20_000: {type: 'integer'}}
    const shape = Shape.of({$defs, $ref: '#/$defs/0'})
    assert.deepEqual([[...shape.types], shape.required, shape.property('a').isBlank], [['integer'], [], true])
  })
})

describe('references', () => {
  it('are followed by pointer, anchor and $id, and the first of two names wins', () => {
    const $defs = {
      'a/b~': {type: 'null'},
      anchored: {$anchor: 'it', type: 'integer'},
      named: {$defs: {own: {$anchor: 'it', type: 'array'}}, $id: 'https://example.com/a/b.json', type: 'boolean'},
    }
    const cases = {'#/$defs/a~1b~0': 'null', '#it': 'integer', 'a/b.json#it': 'array', 'b.json': 'boolean'}
    for (const [$ref, type] of Object.entries(cases)) assert.deepEqual([...Shape.of({$defs, $ref}).types], [type])
    assert.equal(Shape.of({$defs, $ref: '.json'}).types, undefined)
  })
})
