// Holds that `diff` costs at most 12 times as much on schemas of ten times the size: node test/stress/diff-growth.js
import assert from 'node:assert/strict'

import {Sandbox} from '../support/sandbox.js'

const SMALL = 1500
const times = (length, make) => Array.from({length}, (_, index) => make(index))
const object = (properties, rest) => ({properties, type: 'object', ...rest})
const link = (index) => ({$ref: `#/$defs/d${index}`})
const chain = (size, wrap, last) =>
  object(
    {a: link(0)},
    {$defs: Object.fromEntries(times(size + 1, (index) => [`d${index}`, index < size ? wrap(link(index + 1)) : last]))},
  )

const SCHEMAS = {
  'a tagged oneOf': (size, type) =>
    object({a: {oneOf: times(size, (index) => object({kind: {const: index}, value: {type}}))}}),
  'a oneOf with no branch in common': (size, type) =>
    object({a: {oneOf: times(size, (index) => object({[type + index]: {type}}))}}),
  'a oneOf beside as many properties': (size, type) =>
    object(Object.fromEntries(times(size, (index) => [`p${index}`, {type}])), {
      oneOf: times(size, (index) => ({required: [`p${index}`]})),
    }),
  'a chain of properties': (size, type) => chain(size, (next) => object({next, value: {type}}), {type}),
  'a chain of bare references': (size, type) => chain(size, (next) => next, {type}),
}

const box = new Sandbox()
async function timeDiff(schemaOf, size) {
  const files = ['string', 'integer'].map((type) =>
    box.write(`${type}.json`, [{inputSchema: schemaOf(size, type), name: 't'}]),
  )
  const startedAt = performance.now()
  const {status, stdout} = await box.run(['diff', ...files])
  assert.deepEqual([status, stdout.startsWith('breaking')], [1, true])
  return performance.now() - startedAt
}

try {
  for (const [name, schemaOf] of Object.entries(SCHEMAS)) {
    const [small, large] = [await timeDiff(schemaOf, SMALL), await timeDiff(schemaOf, 10 * SMALL)]
    console.log(`${name}: ${Math.round(small)} ms, then ${Math.round(large)} ms (${(large / small).toFixed(1)} times)`)
    if (large > 12 * small) process.exitCode = 1
  }
} finally {
  await box.dispose()
}
