import assert from 'node:assert/strict'

import {buildArguments} from '../../src/arguments/build.ts'
import {parsePair} from '../../src/arguments/grammar.ts'
import {pairCandidates} from '../../src/completion/pairs.ts'
import {checkArguments} from '../../src/schema/check-arguments.ts'
import {Shape} from '../../src/schema/shape.ts'

const object = (properties) => ({properties, required: Object.keys(properties), type: 'object'})
const card = (kind) => object({kind, last4: {type: 'string'}, ref: {type: 'string'}})
const invoice = (kind) => object({days: {minimum: 14, type: 'integer'}, kind, ref: {enum: [8, 9]}})
const [CARD, INVOICE] = [card({const: 'card'}), invoice({enum: ['invoice', 'bill']})]
const ref = (name) => ({$ref: `#/$defs/${name}`})
const $defs = {CARD, INVOICE, plainCard: card({type: 'string'}), plainInvoice: invoice({type: 'string'})}

const WRITINGS = {
  'in place': {oneOf: [CARD, INVOICE]},
  'by reference, and optional': {anyOf: [{oneOf: [ref('CARD'), ref('INVOICE')]}, {type: 'null'}]},
  'beside a string, under allOf': {allOf: [{anyOf: [{type: 'string'}, CARD, INVOICE]}]},
  'with a mapping': {
    discriminator: {mapping: {card: '#/$defs/plainCard', invoice: '#/$defs/plainInvoice'}, propertyName: 'kind'},
    oneOf: [ref('plainCard'), ref('plainInvoice')],
  },
}

function call(inputSchema, line, validation = 'required') {
  const values = buildArguments({pairs: line.split(' ').map(parsePair)}, Shape.of(inputSchema))
  return checkArguments({inputSchema, name: 't'}, values, validation, assert.fail)
}

for (const [writing, union] of Object.entries(WRITINGS))
  describe(`a discriminated union, written ${writing}`, () => {
    const schema = {$defs, properties: {all: {items: union, type: 'array'}, p: union}}

    it('types each object by its own branch, wherever the discriminator stands', async () => {
      const line = 'all.0.ref=12 all.0.last4=0042 all.0.kind=card all.1.kind=invoice all.1.days=30 all.1.ref=08'
      assert.deepEqual((await call(schema, line, 'full')).all, [
        {kind: 'card', last4: '0042', ref: '12'},
        {days: 30, kind: 'invoice', ref: 8},
      ])
    })

    it('misses only the keys of that branch, or else the discriminator', async () => {
      await assert.rejects(call(schema, 'p.kind=card p.ref=1 p.days=30'), {message: /argument: p\.last4\.$/})
      await assert.rejects(call(schema, 'p.ref=8'), {message: /argument: p\.kind\.$/})
      await assert.rejects(call(schema, 'p.kind=cash p.ref=8'), {message: /a p\.kind that is one of card, invoice/})
    })

    it('reports only the errors of that branch', () =>
      assert.rejects(call(schema, 'p.kind=invoice p.days=3 p.ref=8', 'full'), {message: /t: p\.days must be >= 14\.$/}))

    it('completes only the keys and values of that branch', () => {
      const words = (typed, ...others) => pairCandidates(schema, typed, others).map(({word}) => word)
      assert.deepEqual(words('p.', 'p.kind=card', 'half').slice(1), ['p.last4=', 'p.ref='])
      assert.deepEqual(words('all.1.', 'all.0.kind=card', 'all.1.kind=invoice'), ['all.1.days=', 'all.1.ref=', 'p='])
      assert.deepEqual(words('p.ref=', 'p.kind=invoice'), ['p.ref=8', 'p.ref=9'])
      assert.deepEqual(words('p.ref=', 'p.kind=card'), [])
    })
  })

describe('a discriminator', () => {
  const branch = (version, ids) => object({ids, version: {const: version}})
  const oneOf = [branch(1, {type: 'string'}), branch(2, {items: {type: 'string'}, type: 'array'})]

  it('may be a number at the root, and decides what is a list', async () => {
    assert.deepEqual(await call({oneOf}, 'ids=a ids=[1] version=1'), {ids: '[1]', version: 1})
    await assert.rejects(async () => call({oneOf}, 'ids=a ids=b version=2'), /ids is a list/)
  })

  it('may come from a default, or from --input', async () => {
    const schema = {oneOf, properties: {version: {default: 1}}}
    assert.deepEqual(await call(schema, 'ids=[1]'), {ids: '[1]', version: 1})
    const raw = {base: {version: 2}, pairs: [parsePair('ids=["a"]')]}
    assert.deepEqual(buildArguments(raw, Shape.of(schema)), {ids: ['a'], version: 2})
  })

  it('leaves a branch that takes any value', async () => {
    assert.deepEqual(await call({anyOf: [...oneOf, object({url: {}})]}, 'version=1 url=a'), {url: 'a', version: 1})
  })

  it('is read in a union that holds itself', () =>
    assert.rejects(call({anyOf: [{$ref: '#'}, {oneOf}]}, 'version=1 idz=1 Ids=1'), {code: 'MISSPELT_ARGUMENT'}))
})
