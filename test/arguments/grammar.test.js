import assert from 'node:assert/strict'

import fc from 'fast-check'

import {buildArguments} from '../../src/arguments/build.ts'
import {parsePair} from '../../src/arguments/grammar.ts'
import {Shape} from '../../src/schema/shape.ts'
import {anyJson, anyText, property} from '../support/properties.js'

const name = fc.oneof(fc.stringMatching(/^[a-z_é][\w-]{0,6}$/), fc.constantFrom('__proto__', 'constructor', 'length'))
const build = (words, schema = {}, base = undefined) =>
  buildArguments({base, pairs: words.map(parsePair)}, Shape.of(schema))
const refuses = (words, message, schema) => assert.throws(() => build(words, schema), {code: 'USAGE', message})

/** The pairs that spell a value leaf by leaf. */
function spell(value, key) {
  const members = typeof value === 'object' && value !== null ? Object.entries(value) : []
  if (members.length === 0) return [`${key}:=${JSON.stringify(value)}`]
  return members.flatMap(([step, member]) => spell(member, `${key}.${step}`))
}

describe('the argument grammar', () => {
  property('the first separator splits a word, and the value is kept whole', name, anyText, (key, text) => {
    assert.deepEqual(parsePair(`${key}=${text}`), {key, kind: 'text', text})
    assert.deepEqual(parsePair(`${key}@=f${text}`), {key, kind: 'file', path: `f${text}`})
  })

  property('raw JSON is taken as it is', name, anyJson, (key, value) => {
    assert.deepEqual(parsePair(`${key}:=${JSON.stringify(value)}`), {key, kind: 'json', value})
  })

  const {tree} = fc.letrec((tie) => ({
    tree: fc.oneof(
      {maxDepth: 4},
      fc.oneof(fc.integer(), anyText, fc.constant(null)),
      fc.array(tie('tree'), {maxLength: 3}),
      fc.array(fc.tuple(name, tie('tree')), {maxLength: 3}).map(Object.fromEntries),
    ),
  }))
  property('any value can be spelt leaf by leaf, in either order', tree, (value) => {
    assert.deepEqual(build(spell(value, 'v')), {v: value})
    assert.deepEqual(build(spell(value, 'v').reverse()), {v: value})
  })

  const word = fc.array(fc.constantFrom('a', '__proto__', '.', '[', ']', '[]', '0', '1', '=', ':=', '{}', '[1]'))
  property('any words give JSON or a usage error, and touch no prototype', fc.array(word), (words) => {
    let values
    try {
      values = build(words.map((parts) => `a${parts.join('')}=1`))
    } catch (error) {
      return assert.equal(error.code, 'USAGE', error.stack)
    }
    assert.deepEqual(JSON.parse(JSON.stringify(values)), values)
    assert.deepEqual([Object.keys(Object.prototype), Object.keys(Array.prototype)], [[], []])
  })

  it('refuses what is no pair', () => {
    refuses(['hello'], /not a pair/)
    refuses(['=1'], /no key/)
    refuses(['a@='], /names no file/)
    refuses(['a:={'], /not JSON/)
    refuses(['a..b=1'], /empty part/)
  })

  it('types a nested key, an index and an append by the schema at that place', () => {
    const edit = {properties: {line: {type: 'integer'}, old: {type: 'string'}}, type: 'object'}
    const schema = {properties: {edits: {items: edit, type: 'array'}, tags: {items: {type: 'string'}, type: 'array'}}}
    assert.deepEqual(build(['edits.0.old=1', 'edits[0].line=08', 'edits[].old=2', 'tags[]=1', 'tags[]=2'], schema), {
      edits: [{line: 8, old: '1'}, {old: '2'}],
      tags: ['1', '2'],
    })
  })

  it('types the items of a tuple one by one, also inside nested unions', () => {
    const tuple = {items: {type: 'boolean'}, prefixItems: [{type: 'string'}, {type: 'integer'}], type: 'array'}
    for (const t of [tuple, {anyOf: [{anyOf: [tuple]}, {type: 'null'}]}])
      assert.deepEqual(build(['t[]=1', 't[]=1', 't[]=1'], {properties: {t}}), {t: ['1', 1, true]})
  })

  it('keeps a number as a key where the schema wants an object', () => {
    const schema = {properties: {ports: {additionalProperties: {type: 'string'}, type: 'object'}}}
    assert.deepEqual(build(['ports.80=1'], schema), {ports: {80: '1'}})
  })

  it('prefers a declared name that holds a dot', () => {
    assert.deepEqual(build(['a.b=1', 'a.c=1'], {properties: {a: {}, 'a.b': {type: 'string'}}}), {'a.b': '1', a: {c: 1}})
  })

  it('lets the last of a repeated key win, but not for a list', () => {
    assert.deepEqual(build(['a=1', 'a=2']), {a: 2})
    assert.throws(() => build(['a=1', 'a=2'], {properties: {a: {type: 'array'}}}), {code: 'USAGE', hint: /a\[\]=/})
  })

  it('refuses a gap in a list, and a key inside a plain value', () => {
    refuses(['a.b.1=x'], /a\.b\.0 is missing/)
    refuses(['a.99999999999=x'], /far past/)
    refuses(['a=1', 'a.b=2'], /plain value/)
    assert.deepEqual(build(['a.1=x', 'a:=[1]']), {a: [1]})
  })

  it('puts pairs over the base, and keeps the rest of it', () => {
    const base = {a: {x: 1, y: 2}, l: [1]}
    assert.deepEqual(build(['a.x=3', 'l[]=2'], {}, base), {a: {x: 3, y: 2}, l: [1, 2]})
    assert.deepEqual(base, {a: {x: 1, y: 2}, l: [1]})
  })

  it('keeps a version and reads a boolean inside a free-form object, but not at the top', () => {
    const words = ['v.tag=1.10', 'v.on=false', 'v.n=3', 'v.land=no', 'tag=1.10', 'on=false']
    assert.deepEqual(build(words), {on: 'false', tag: 1.1, v: {land: 'no', n: 3, on: false, tag: '1.10'}})
  })
})
