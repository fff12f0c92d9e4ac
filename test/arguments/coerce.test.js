import assert from 'node:assert/strict'

import {coerceArguments} from '../../src/arguments/coerce.ts'
import {stringifyJson} from '../../src/json/exact.ts'

const typed = (types) => Object.fromEntries(Object.entries(types).map(([name, type]) => [name, {type}]))

describe('typing the strings of a row', () => {
  it('follows the schema at any depth, and leaves what it gives no type', () => {
    const properties = {...typed({n: 'integer', on: 'boolean', tags: 'array', zip: 'string'}), any: {}}
    const schema = {properties: {...properties, rows: {items: {properties}}}}
    const row = {
      any: '1',
      n: '9007199254740993',
      on: 'off',
      rows: [{n: 'x', on: '1', zip: 7}],
      tags: '["1"]',
      zip: '007',
    }
    assert.equal(
      stringifyJson(coerceArguments(schema, row)),
      '{"any":"1","n":9007199254740993,"on":false,"rows":[{"n":"x","on":true,"zip":7}],"tags":["1"],"zip":"007"}',
    )
    assert.equal(row.on, 'off')
  })

  it('takes an empty cell for no value, unless an empty string is one', () => {
    const nullable = ['integer', 'null']
    const properties = {...typed({a: 'integer', b: nullable, c: nullable, d: 'string'}), e: {enum: ['x']}}
    const row = {a: '', b: '', c: '', d: '', e: ''}
    assert.deepEqual(coerceArguments({properties, required: ['a', 'c']}, row), {c: null, d: ''})
  })

  it('takes the branch that the row names, without the empty columns of the others', () => {
    const oneOf = [
      {properties: {...typed({note: 'string', ref: 'string'}), v: {const: 1}}},
      {properties: {...typed({ref: 'integer'}), v: {const: 2}}},
    ]
    assert.deepEqual(coerceArguments({oneOf}, {note: '', ref: '08', v: '2'}), {ref: 8, v: 2})
  })
})
