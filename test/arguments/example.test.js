import assert from 'node:assert/strict'

import fc from 'fast-check'

import {buildArguments} from '../../src/arguments/build.ts'
import {asPairs, exampleArguments} from '../../src/arguments/example.ts'
import {parsePair} from '../../src/arguments/grammar.ts'
import {checkArguments} from '../../src/schema/check-arguments.ts'
import {Shape} from '../../src/schema/shape.ts'
import {property} from '../support/properties.js'

const object = (properties) => ({properties, required: Object.keys(properties), type: 'object'})

function lines(schema) {
  const shape = Shape.of(schema)
  return exampleArguments(shape).map((values) => asPairs(values, shape)?.join(' '))
}

describe('example arguments', () => {
  const TABLE = [
    [{enum: ['APPROVE', 'COMMENT']}, 'a=CHOICE'],
    [{type: 'boolean'}, 'a=BOOLEAN'],
    [{default: 'y', enum: ['x', 'y']}, 'a=CHOICE'],
    [{default: 'z', enum: ['x', 'y']}, 'a=CHOICE'],
    [{const: 'x\ny'}, 'a:="x\\ny"'],
    [{format: 'date-time', type: ['null', 'string']}, 'a=DATE_TIME'],
    [{default: 0, exclusiveMinimum: 10, multipleOf: 5, type: 'integer'}, 'a=15'],
    [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: 'number'}, 'a=0.5'],
    [{exclusiveMaximum: true, maximum: 0, type: 'integer'}, 'a=-1'],
    [{minItems: 2, type: 'array'}, 'a[]=TEXT a[]=TEXT'],
    [{oneOf: [{required: ['id']}, {required: ['name']}], type: 'object'}, 'a.id=TEXT'],
    [{dependentRequired: {b: ['c']}, required: ['b']}, 'a.b=TEXT a.c=TEXT'],
    [{anyOf: [object({not: {$ref: '#/properties/a'}}), object({is: {}})]}, 'a.not.is=TEXT'],
    [object({children: {items: {$ref: '#/properties/a'}, type: 'array'}}), 'a.children=[]'],
    [object({'x=y': {}}), 'a:={"x=y":"TEXT"}'],
  ]
  for (const [a, line] of TABLE)
    it(`are ${line} for ${JSON.stringify(a)}`, () => assert.deepEqual(lines(object({a})), [line]))

  it('are one for each branch of a discriminated union', () => {
    const oneOf = [object({kind: {const: 'card'}, last4: {}}), object({days: {type: 'integer'}, kind: {const: 'bill'}})]
    assert.deepEqual(lines({oneOf}), ['kind=card last4=TEXT', 'kind=bill days=1'])
  })

  it('stay short for a union whose branches all hold it again', () => {
    const branch = (_, kind) => object({kind: {const: kind}, of: {items: {$ref: '#'}, type: 'array'}})
    assert.equal(lines({oneOf: Array.from({length: 30}, branch)})[1], 'kind=1 of.0.kind=0 of.0.of=[]')
  })

  it('end a tree of expressions on a plain value', () => {
    const operand = () => ({$ref: '#/properties/e'})
    const add = object({op: {const: 'add'}, left: operand(), right: operand()})
    const not = object({op: {const: 'not'}, left: operand()})
    const e = {anyOf: [{type: 'number'}, add, not]}
    assert.deepEqual(lines(object({e})), ['e.op=add e.left=1 e.right=1', 'e.op=not e.left=1'])
  })

  it('are none for a schema that requires without end', () => {
    assert.deepEqual(lines(object({a: {$ref: '#'}})), [])
    assert.deepEqual(lines(object({a: {minItems: 1e9, type: 'array'}})), [])
  })

  const name = fc.constantFrom('a', 'b', 'a.b', '0', 'c[]', '-d', 'e f', '__proto__')
  const {anyObject} = fc.letrec((tie) => ({
    any: fc.oneof(
      {maxDepth: 2},
      fc.constantFrom({}, {type: 'string'}, {minimum: 3, type: 'integer'}, {const: '1'}, {type: ['null', 'number']}),
      tie('anyObject'),
      tie('any').map((items) => ({items, type: 'array'})),
      fc.array(tie('any'), {maxLength: 2, minLength: 1}).map((anyOf) => ({anyOf})),
      fc.array(tie('anyObject'), {maxLength: 3, minLength: 2}).map((branches) => ({
        oneOf: branches.map(({properties}, kind) => object({...properties, kind: {const: kind}})),
      })),
    ),
    anyObject: fc.dictionary(name, tie('any'), {maxKeys: 3}).map(object),
  }))
  property('pass the checks', anyObject, async (inputSchema) => {
    const shape = Shape.of(inputSchema)
    const examples = exampleArguments(shape)
    assert.notEqual(examples.length, 0)
    for (const example of examples) {
      const values = buildArguments({pairs: asPairs(example, shape).map(parsePair)}, shape)
      await checkArguments({inputSchema, name: 't'}, values, 'required', () => {})
    }
  })
})
