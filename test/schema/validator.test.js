import assert from 'node:assert/strict'

import {compileSchema} from '../../src/schema/validator.ts'

describe('compiling a schema strictly', () => {
  for (const $schema of [undefined, 'http://json-schema.org/draft-07/schema#'])
    it(`keeps one schema’s ids from the next (${$schema ?? 'the default draft'})`, () => {
      const of = (type) => ({$id: 'urn:x:root', $schema, properties: {a: {$id: 'urn:x:a', type}, b: {$ref: 'urn:x:a'}}})
      const [text, number] = [compileSchema(of('string'), true), compileSchema(of('number'), true)]
      assert.deepEqual([text({b: ''}), text({b: 1}), number({b: ''}), number({b: 1})], [true, false, false, true])
      assert.throws(() => compileSchema({$ref: 'urn:x:a', $schema}, true), /resolve/)
      assert.throws(() => compileSchema({$schema, required: ['a', 'a']}, true), /schema is invalid/)
    })
})
