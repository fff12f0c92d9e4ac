import assert from 'node:assert/strict'

import {checkArguments} from '../../src/schema/check-arguments.ts'

const sent = (inputSchema, values, validation = 'required') =>
  checkArguments({inputSchema, name: 't'}, values, validation, assert.fail)
const scale = {default: 'css', enum: ['css', 'device']}

describe('the default of a required property', () => {
  const shot = {properties: {format: {default: 'png'}, scale}, required: ['scale']}

  it('is sent when the property is missing, unless nothing is checked', async () => {
    assert.deepEqual(await sent(shot, {}, 'full'), {scale: 'css'})
    assert.deepEqual(await sent(shot, {scale: 'device'}), {scale: 'device'})
    assert.deepEqual(await sent(shot, {}, 'off'), {})
  })

  it('goes into each object that was given, and into no other, on a copy', async () => {
    const schema = {$defs: {shot}, properties: {all: {items: {$ref: '#/$defs/shot'}}, one: shot}}
    const values = {all: [{}, {scale: 'device'}]}
    assert.deepEqual(await sent(schema, values), {all: [{scale: 'css'}, {scale: 'device'}]})
    assert.deepEqual(values, {all: [{}, {scale: 'device'}]})
  })

  it('may be false, 0, empty or an object, and its schema may refer to the rest', async () => {
    for (const value of [false, 0, '', [], {b: 1}]) {
      const properties = {a: {$ref: '#/properties/any', default: value}, any: {properties: {b: {type: 'integer'}}}}
      assert.deepEqual(await sent({properties, required: ['a']}, {}), {a: value})
    }
  })

  const INVALID = [
    {default: null, type: ['string', 'null']},
    {default: '5', type: 'integer'},
    {default: 0, minimum: 1},
    {...scale, default: 'auto'},
    {$ref: '#/$defs/word', default: '1'},
    {default: {}, required: ['id']},
  ]
  for (const a of INVALID)
    it(`is not taken from ${JSON.stringify(a)}`, () =>
      assert.rejects(sent({$defs: {word: {pattern: '^[a-z]+$'}}, properties: {a}, required: ['a']}, {}), {
        message: 't is missing required argument: a.',
      }))

  it('does not hide a typo', () => assert.rejects(sent(shot, {scal: 'device'}), {code: 'MISSPELT_ARGUMENT'}))

  it('completes the one branch of a union that it can, and never picks between two', async () => {
    const anyOf = [{required: ['path', 'scale']}, {required: ['url']}]
    const properties = {path: {}, scale, url: {}}
    assert.deepEqual(await sent({anyOf, properties}, {path: 'a'}), {path: 'a', scale: 'css'})
    assert.deepEqual(await sent({anyOf, properties}, {path: 'a', url: 'b'}), {path: 'a', url: 'b'})
    await assert.rejects(sent({anyOf, properties: {...properties, url: {default: 'b'}}}, {path: 'a'}), /either/)
  })
})
