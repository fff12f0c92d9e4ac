import assert from 'node:assert/strict'

import fc from 'fast-check'

import {compareOffers} from '../../src/diff/compare.ts'
import {numberFrom} from '../../src/json/exact.ts'
import {validationErrors} from '../../src/schema/validator.ts'
import {property} from '../support/properties.js'

const string = {type: 'string'}
const object = (properties, rest) => ({properties, type: 'object', ...rest})
const taking = (...parts) => [{inputSchema: object(...parts), name: 't'}]
const giving = (...parts) => [{inputSchema: object({}), name: 't', outputSchema: object(...parts)}]
const optional = (schema) => ({anyOf: [schema, {type: 'null'}]})
const tagged = (kind, rest) => object({kind: {const: kind}, ...rest})
const tree = (value) =>
  taking({root: {$ref: '#/$defs/node'}}, {$defs: {node: object({next: optional({$ref: '#/$defs/node'}), value})}})

const input = (before, after, pattern) => [taking({a: before}), taking({a: after}), pattern]
const output = (before, after, pattern) => [giving({a: before}), giving({a: after}), pattern]
const hinted = (annotations) => [{annotations, name: 't'}]
const integer = {type: 'integer'}
const eitherOf = (...names) => ({oneOf: names.map((name) => ({required: [name]}))})

/** The old list, the new list, and the one change between them. */
const CHANGES = {
  breaking: {
    'a lower maximum': input({maximum: 5}, {maximum: 3}, /maximum changed from 5 to 3/),
    'a bound made exclusive': input({minimum: 0}, {exclusiveMinimum: 0}, /minimum 0 changed to exclusiveMinimum 0/),
    'a bound made exclusive in draft 4': input(
      {minimum: 0},
      {exclusiveMinimum: true, minimum: 0},
      /exclusiveMinimum 0/,
    ),
    'a bound tightened past a double’s precision': input(
      {...integer, maximum: numberFrom('9223372036854775807')},
      {...integer, maximum: numberFrom('9223372036854775806')},
      /to 9223372036854775806/,
    ),
    'a new length': input(optional(string), optional({...string, maxLength: 9}), /input.a now has maxLength 9/),
    'a bound added through allOf': input(string, {allOf: [string, {minLength: 2}]}, /now has minLength 2/),
    'a bound that rules out a listed value': input(
      {enum: [1, 9]},
      {enum: [1, 9], maximum: 5},
      /no longer has the value 9/,
    ),
    'a new pattern': input(string, {...string, pattern: '^a'}, /now has pattern \^a/),
    'another pattern': input({pattern: '^a'}, {pattern: '^b'}, /pattern changed from \^a to \^b/),
    'a new format': input(string, {...string, format: 'email'}, /now has format email/),
    'a coarser step': input({multipleOf: 0.1}, {multipleOf: 0.3}, /multipleOf changed/),
    'items made unique': input({uniqueItems: false}, {uniqueItems: true}, /now has uniqueItems/),
    'items given a type': input({type: 'array'}, {items: string, type: 'array'}, /a\[\] .* from any to string/),
    'a tuple’s item retyped': input(
      {items: [string, string]},
      {prefixItems: [string, integer]},
      /a\.1 changed its type/,
    ),
    'a closed object': [taking({}), taking({}, {additionalProperties: false}), /input is now closed/],
    'other properties given a type': input(object({}), object({}, {additionalProperties: string}), /a\.\* changed/),
    'a pattern for keys': input(object({}), object({}, {propertyNames: {pattern: '^x'}}), /pattern \^x .*names/),
    'a property that needs another': [taking({}), taking({}, {dependentRequired: {a: ['b']}}), /a needs b/],
    'more values ruled out': input({not: {enum: [1]}}, {not: {enum: [1, 2]}}, /new value 2 \(under not\)/),
    'a new condition': [taking({}), taking({}, {if: {required: ['a']}, then: {required: ['b']}}), /now has then/],
    'a second union': [
      taking({}, eitherOf('a', 'b')),
      taking({}, {allOf: [eitherOf('c', 'd'), eitherOf('a', 'b')]}),
      /also match the union \{c\} \| \{d\}/,
    ],
    'a property forbidden': input(string, false, /no longer allows string/),
    'a tagged branch removed': input(
      {oneOf: [tagged('x'), tagged('y'), tagged('z')]},
      {oneOf: [tagged('z'), tagged('x')]},
      /no longer allows kind=y: the union was kind=x \| kind=y \| kind=z$/,
    ),
    'a type replaced by a union': input(
      string,
      {anyOf: [integer, {type: 'boolean'}]},
      /from string to integer \| boolean/,
    ),
    'a property beside a union retyped': [
      taking({a: string}, {oneOf: [tagged('x'), tagged('y')]}),
      taking({a: integer}, {oneOf: [tagged('x'), tagged('y')]}),
      /input.a changed its type from string to integer$/,
    ],
    'an output no longer required': [giving({a: string}, {required: ['a']}), giving({a: string}), /no longer required/],
    'an output that may be null': output(string, optional(string), /now also allows null: the union is string \| null/),
    'an output of listed values that may be null': output({enum: ['x']}, {enum: ['x', null]}, /allows null/),
    'an output that may be a fraction': output(integer, {type: 'number'}, /from integer to number/),
    'an output that may be anything': output(object({b: string}), {}, /from object to any/),
    'a tool no longer read-only': [
      hinted({openWorldHint: true, readOnlyHint: true}),
      hinted({openWorldHint: true, readOnlyHint: false}),
      /^annotations readOnlyHint changed from true to false$/,
    ],
    'a read-only tool without its annotations': [hinted({readOnlyHint: true}), hinted(), /readOnlyHint was removed/],
    'a tool that must now be a task': [
      [{name: 't'}],
      [{execution: {taskSupport: 'required'}, name: 't'}],
      /taskSupport/,
    ],
    'a tool removed': [taking({}), [], /^ was removed/],
    'a property removed': [taking({a: string}), taking({}), /input.a was removed/],
    'a property newly required': [
      taking({a: string}),
      taking({a: string}, {required: ['a']}),
      /input.a is now required/,
    ],
    'a new required property': [taking({}), taking({a: string}, {required: ['a']}), /input.a is new, and required/],
    'a type narrowed': [taking({a: {type: 'number'}}), taking({a: {type: 'integer'}}), /from number to integer/],
    'a type replaced': [taking({a: string}), taking({a: {type: 'boolean'}}), /from string to boolean/],
    'a type given': [taking({a: {}}), taking({a: string}), /from any to string/],
    'null dropped from a type list': [
      taking({a: {type: ['string', 'null']}}),
      taking({a: string}),
      /no longer allows null/,
    ],
    'an enum narrowed': [taking({a: {enum: ['x', 'y']}}), taking({a: {enum: ['x']}}), /no longer has the value y/],
    'an enum imposed': [taking({a: string}), taking({a: {...string, enum: ['x']}}), /only x/],
    'an enum narrowed inside an optional list': [
      taking({a: optional({items: {enum: [1, 2]}, type: 'array'})}),
      taking({a: optional({items: {enum: [2]}, type: 'array'})}),
      /input.a\[\] no longer has the value 1/,
    ],
    'a property removed from one branch of a tagged union': [
      taking({a: {oneOf: [tagged('x'), tagged('y', {b: string})]}}),
      taking({a: {oneOf: [tagged('y'), tagged('x')]}}),
      /input.a.b was removed \(when kind=y\)/,
    ],
    'an output property removed': [giving({a: string}), giving({}), /output.a was removed/],
    'the output schema removed': [giving({a: string}), taking({}), /output is no longer declared/],
  },
  compatible: {
    'a higher maximum': input({maximum: 3}, {maximum: 5}, /maximum changed/),
    'a pattern dropped': input({...string, pattern: 'a'}, string, /no longer has pattern a/),
    'a finer step': input({multipleOf: 0.3}, {multipleOf: 0.1}, /multipleOf/),
    'an opened object': [taking({}, {additionalProperties: false}), taking({}), /now open/],
    'a list of values replaced by a bound that they meet': input(
      {enum: ['x', 'y']},
      {...string, maxLength: 1},
      /no longer limited to x, y/,
    ),
    'an object that may be anything': input(object({b: string}, {required: ['b']}), {}, /from object to any/),
    'a union made optional': input(
      {oneOf: [tagged('x'), tagged('y')]},
      {oneOf: [{oneOf: [tagged('x'), tagged('y')], type: 'object'}, {type: 'null'}]},
      /also allows null/,
    ),
    'a described definition made optional': [
      taking({a: {$ref: '#/$defs/a'}}, {$defs: {a: {...string, description: 'A'}}}),
      taking({a: optional({$ref: '#/$defs/a'})}, {$defs: {a: {...string, description: 'A'}}}),
      /also allows null/,
    ],
    'the title of one choice changed': input(
      {oneOf: [{const: 1, title: 'x'}, {const: 2}]},
      {oneOf: [{const: 2}, {const: 1, title: 'y'}]},
      /title changed/,
    ),
    'an output that is never null': output(optional(string), string, /no longer allows null/),
    'a tool now read-only': [hinted({title: 'T'}), hinted({readOnlyHint: true, title: 'T'}), /readOnlyHint was added/],
    'a tool added': [[], taking({}), /^ was added/],
    'a property added': [taking({}), taking({constructor: string}), /input.constructor was added/],
    'an enum value added': [taking({a: {enum: ['x']}}), taking({a: {enum: ['y', 'x']}}), /new value y/],
    'a property made nullable': [
      taking({a: {...string, title: 'A'}}),
      taking({a: {...optional(string), title: 'A'}}),
      /also allows null/,
    ],
    'a property no longer required': [
      taking({a: string}, {required: ['a']}),
      taking({a: string}),
      /no longer required/,
    ],
    'a tool’s description changed': [
      [{description: 'Safe.', name: 't'}],
      [{description: 'Send keys.', name: 't'}],
      /from "Safe." to "Send keys."/,
    ],
    'a property’s description changed': [
      taking({a: {description: 'x'}}),
      taking({a: {description: 'y'}}),
      /input.a description changed/,
    ],
    'a required output property added': [giving({}), giving({a: string}, {required: ['a']}), /output.a is new/],
  },
  unclassified: {
    'another hint changed': [
      hinted({idempotentHint: true, readOnlyHint: true}),
      hinted({idempotentHint: false, readOnlyHint: true}),
      /^annotations idempotentHint changed from true to false$/,
    ],
    'one member of _meta changed': [
      [{_meta: {a: 1, b: 1}, name: 't'}],
      [{_meta: {a: 1, b: 2}, name: 't'}],
      /^_meta b changed/,
    ],
    'an output bound relaxed': output({maximum: 3}, {maximum: 5}, /maximum/),
    'a number’s format changed': input({...integer, format: 'int32'}, {...integer, format: 'int64'}, /format/),
    'the same integers by other bounds': input(
      {...integer, exclusiveMinimum: 0},
      {...integer, minimum: 1},
      /written differently/,
    ),
    'a length of at least zero': input(string, {...string, minLength: 0}, /written differently/),
    'an enum written as a union': input(
      {...string, enum: ['x', 'y']},
      {anyOf: [{const: 'x'}, {const: 'y'}]},
      /written differently/,
    ),
    'a condition changed': input({if: {minimum: 1}, then: {}}, {if: {minimum: 2}, then: {}}, /under if/),
    'a default changed': [taking({a: {default: 1}}), taking({a: {}}), /default was removed/],
    'an output enum widened': [giving({a: {enum: [1]}}), giving({a: {enum: [1, 2]}}), /new value 2/],
    'a schema moved into $defs': [
      taking({a: string}),
      taking({a: {$ref: '#/$defs/a'}}, {$defs: {a: string}}),
      /written differently/,
    ],
    'an unused definition changed': [
      taking({}, {$defs: {a: string}}),
      taking({}, {$defs: {a: {}}}),
      /\$defs.a changed/,
    ],
  },
}

const compare = (before, after) => compareOffers({tools: before}, {tools: after})
const kindsOf = (changes) => changes.map(({kind}) => kind)
const times = (length, make) => Array.from({length}, (_, index) => make(index))

describe('comparing tools', () => {
  for (const [kind, cases] of Object.entries(CHANGES))
    for (const [title, [before, after, pattern]] of Object.entries(cases))
      it(`${kind}: ${title}`, () => {
        const changes = compare(before, after)
        assert.deepEqual(kindsOf(changes), [kind], JSON.stringify(changes))
        assert.match(`${changes[0].path} ${changes[0].message}`, pattern)
      })

  it('takes a new order for no change', () => {
    const version = (order) =>
      order([
        {name: 'other'},
        ...taking(
          {
            a: {enum: order(['x', 'y'])},
            b: {type: order(['string', 'null'])},
            c: {oneOf: order([tagged('x'), tagged('y')])},
          },
          {$defs: {unused: {enum: order([1, 2])}}, required: order(['a', 'b'])},
        ),
      ])
    assert.deepEqual(
      compare(
        version((list) => list),
        version((list) => list.toReversed()),
      ),
      [],
    )
  })

  it('sees a new order in a default', () => {
    assert.deepEqual(kindsOf(compare(...input({default: {enum: [1, 2]}}, {default: {enum: [2, 1]}}))), ['unclassified'])
  })

  it('does not let a second tool of one name hide a change', () => {
    assert.deepEqual(kindsOf(compare([...taking({}), ...taking({a: string})], [...taking({}), ...taking({})])), [
      'breaking',
    ])
  })

  it('says a change in a recursive schema once', () => {
    assert.deepEqual(compare(tree(string), tree(integer)), [
      {kind: 'breaking', message: 'changed its type from string to integer', path: 'input.root.value', tool: 't'},
    ])
  })

  const LINKS = {
    properties: (next) => object({next}),
    aliases: (next) => next,
    allOf: (next) => ({allOf: [next], description: 'Link'}),
    unions: optional,
    negations: (next) => ({not: {not: next}}),
  }
  for (const [name, link] of Object.entries(LINKS)) {
    const chain = (length, last) => {
      const links = times(length, (index) => [`d${index}`, link({$ref: `#/$defs/d${index + 1}`})])
      return taking({a: {$ref: '#/$defs/d0'}}, {$defs: {...Object.fromEntries(links), [`d${length}`]: last}})
    }
    it(`follows a long chain of ${name} to its end`, () => {
      const changes = compare(chain(3000, {maxLength: 2}), chain(3000, {maxLength: 1}))
      assert.deepEqual(kindsOf(changes), ['breaking'])
      assert.ok(changes[0].path.length < 400)
    })
    it(`ends on a loop of ${name}`, () => {
      const loop = (description) => chain(3, {$ref: '#/$defs/d0', description})
      assert.equal(compare(loop('x'), loop('y')).length, 1)
    })
  }

  it('finds the one changed branch of a wide union', () => {
    const union = (odd) => times(2000, (index) => tagged(`k${index}`, {b: index === 700 ? odd : string}))
    const changes = compare(...input({oneOf: union(string)}, {oneOf: union(integer).reverse()}))
    assert.deepEqual(
      changes.map(({message}) => message),
      ['changed its type from string to integer (when kind=k700)'],
    )
  })

  const small = fc.integer({max: 3, min: 0})
  const VALUES = [
    null,
    true,
    false,
    0,
    1,
    2,
    3,
    1.5,
    '',
    'a',
    'ab',
    'bbb',
    [],
    [1],
    ['a', 'a'],
    [null],
    {},
    {p: 1},
    {p: 'a'},
    {p: null, q: 1},
  ]
  const {schema} = fc.letrec((tie) => ({
    schema: fc
      .record({
        type: fc.subarray(['string', 'integer', 'number', 'boolean', 'null', 'array', 'object'], {
          maxLength: 2,
          minLength: 1,
        }),
        enum: fc.subarray(VALUES.slice(0, 12), {maxLength: 3, minLength: 1}),
        minimum: small,
        exclusiveMaximum: small,
        maxLength: small,
        minItems: small,
        pattern: fc.constantFrom('a', 'b'),
        required: fc.constant(['p']),
        additionalProperties: tie('inner'),
        items: tie('inner'),
        allOf: fc.array(tie('inner'), {maxLength: 2, minLength: 1}),
        anyOf: fc.array(tie('inner'), {maxLength: 3, minLength: 1}),
      })
      .chain((all) => fc.subarray(Object.entries(all), {maxLength: 3}).map(Object.fromEntries)),
    inner: fc.oneof(
      {maxDepth: 1},
      fc.constantFrom(true, false, string, integer, {type: 'null'}, {maxLength: 1}),
      tie('schema'),
    ),
  }))
  property('calls an input breaking whenever a value that was valid no longer is', schema, schema, (before, edit) => {
    for (const after of [edit, {...before, ...edit}]) {
      const [old, now] = [before, after].map((a) => object({a}))
      const lost = VALUES.find((a) => validationErrors(old, {a}).length === 0 && validationErrors(now, {a}).length > 0)
      if (lost !== undefined)
        assert.ok(kindsOf(compare(...input(before, after))).includes('breaking'), JSON.stringify({before, after, lost}))
    }
  })
})

describe('comparing snapshots', () => {
  const snapshot = (rest) => ({prompts: [], resourceTemplates: [], snapshotVersion: 1, tools: [], ...rest})
  const prompt = (...list) => snapshot({prompts: [{arguments: list, name: 'p'}]})
  const template = (rest) => snapshot({resourceTemplates: [{name: 'n', uriTemplate: 'x://{id}', ...rest}]})
  const CASES = [
    [prompt(), snapshot(), {kind: 'breaking', message: 'was removed', path: '', prompt: 'p'}],
    [prompt({name: 'a'}), prompt(), {kind: 'breaking', message: 'was removed', path: 'arguments.a', prompt: 'p'}],
    [
      prompt({name: 'a'}),
      prompt({name: 'a', required: true}),
      {kind: 'breaking', message: 'is now required', path: 'arguments.a', prompt: 'p'},
    ],
    [prompt(), prompt({name: 'a'}), {kind: 'compatible', message: 'was added', path: 'arguments.a', prompt: 'p'}],
    [template(), snapshot(), {kind: 'breaking', message: 'was removed', path: '', resourceTemplate: 'x://{id}'}],
    [
      template(),
      template({title: 'T'}),
      {kind: 'compatible', message: 'title was added: "T"', path: '', resourceTemplate: 'x://{id}'},
    ],
    [
      snapshot({instructions: 'a'}),
      snapshot({instructions: 'b'}),
      {kind: 'compatible', message: 'instructions changed from "a" to "b"', path: ''},
    ],
  ]
  for (const [before, after, change] of CASES)
    it(Object.values(change).join(' '), () => assert.deepEqual(compareOffers(before, after), [change]))

  it('does not take what a tool list cannot hold for removed', () => {
    assert.deepEqual(compareOffers(prompt(), {tools: []}), [])
  })
})
