import assert from 'node:assert/strict'

import {Shape} from '../../src/schema/shape.ts'

describe('a property among many branches', () => {
  it('has what the branches that name it, match it or take any key say, in their order', () => {
    const named = Array.from({length: 50}, (_, n) => ({properties: {[`f${n}`]: {const: n}}}))
    const shape = Shape.of({
      anyOf: [
        {patternProperties: {'7$': {const: 'seven'}}},
        ...named,
        {anyOf: [{additionalProperties: {const: 'any'}}]},
      ],
    })
    assert.deepEqual(shape.property('f7').choices, ['seven', 7, 'any'])
    assert.deepEqual(shape.property('f8').choices, [8, 'any'])
    assert.deepEqual(shape.property('x7').choices, ['seven', 'any'])
    assert.deepEqual(shape.property('x').choices, ['any'])
  })
})
