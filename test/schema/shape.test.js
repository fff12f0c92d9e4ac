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
