import assert from 'node:assert/strict'

import {checkArguments} from '../../src/schema/check-arguments.ts'
import {parseJson} from '../../src/json/parse.ts'

/** Resolves to the warnings. */
async function check(inputSchema, values, validation = 'required') {
  const warnings = []
  await checkArguments({inputSchema, name: 't'}, values, validation, (text) => warnings.push(text))
  return warnings
}

const lacks = (schema, values, names) =>
  assert.rejects(
    check(schema, values),
    (error) => error.code === 'MISSING_ARGUMENT' && error.message.endsWith(`: ${names}.`),
  )

describe('checks before a call', () => {
  const edit = {properties: {newText: {}, oldText: {}}, required: ['oldText', 'newText']}
  const schema = {
    $defs: {edit},
    allOf: [{required: ['path']}],
    properties: {
      dryRun: {},
      edits: {items: {$ref: '#/$defs/edit'}},
      id: {},
      one: {anyOf: [{...edit, type: 'object'}, {type: 'null'}]},
      path: {},
    },
  }

  it('names all that is missing, through $ref and allOf and inside what was given', async () => {
    await lacks(
      schema,
      {edits: [{oldText: 1}, {newText: 1}], one: {oldText: 1}},
      'path, edits.0.newText, edits.1.oldText, one.newText',
    )
    assert.deepEqual(await check(schema, {one: null, path: ''}), [])
  })

  it('does not take the prototype for a given property', () => lacks({required: ['constructor']}, {}, 'constructor'))

  it('accepts any branch of a union, and names them all', async () => {
    const union = {oneOf: [{required: ['id']}, {required: ['owner', 'repo']}]}
    await check(union, {id: 1})
    await lacks(union, {owner: 1}, 'either id or owner and repo')
  })

  it('follows a recursive schema as deep as the value goes', () =>
    lacks(
      {properties: {child: {$ref: '#'}, name: {}}, required: ['name']},
      {child: {child: {}, name: 1}, name: 1},
      'child.child.name',
    ))

  it('checks a long list of unlike objects', () => {
    const items = {properties: {at: {required: ['x']}}}
    const list = Array.from({length: 50_000}, (_, index) => (index % 2 ? {at: {x: 1}} : {}))
    return lacks({properties: {list: {items}}}, {list: [...list, {at: {}}]}, 'list.50000.at.x')
  })

  for (const typo of ['dry_run', 'dry-run', 'DRYRUN', 'dryRn', 'dryRuns', 'dryRnu', 'dryRum'])
    it(`stops at ${typo} for dryRun`, () =>
      assert.rejects(check(schema, {path: 1, [typo]: true}), {code: 'MISSPELT_ARGUMENT', hint: /mean dryRun\?/}))

  it('stops at a typo at any depth', () =>
    assert.rejects(check(schema, {edits: [{newText: 1, old_text: 1}], path: 1}), {hint: /edits\.0\.oldText/}))

  it('only warns of a key that is far off, short, or beside the real one', async () => {
    for (const extra of [{colour: 1}, {ix: 1}, {dry_run: 1, dryRun: 1}])
      assert.match((await check(schema, {path: 1, ...extra})).join(), /does not declare/)
  })

  it('says nothing where no property is declared, or a pattern declares the key', async () => {
    assert.deepEqual(await check({}, {a: 1}), [])
    assert.deepEqual(await check({patternProperties: {'^(x|y)-': {}}, properties: {a: {}}}, {'x-b': 1}), [])
  })

  it('warns once, however many keys are undeclared', async () => {
    const edits = Array.from({length: 100}, () => ({newText: 1, oldText: 1, why: 1}))
    assert.match((await check(schema, {edits, path: 1})).join('\n'), /^[^\n]* and 90 more\. [^\n]*$/)
  })

  it('finds a typo among thousands of names and undeclared keys', () => {
    const keyed = (prefix) => Object.fromEntries(Array.from({length: 3000}, (_, index) => [prefix + index, {}]))
    return assert.rejects(check({properties: keyed('name')}, {...keyed('other'), nmae2999: 1}), {
      hint: /mean name2999\?/,
    })
  })

  it('says what to add, and names the tool and the server in a line to paste', () => {
    const properties = {event: {enum: ['APPROVE', 'COMMENT']}, n: {type: 'integer'}, tags: {type: 'array'}}
    const tool = {inputSchema: {properties, required: Object.keys(properties)}, name: '-t'}
    return assert.rejects(checkArguments(tool, {}, 'required', assert.fail, ['-s', 'node a.js']), {
      hint: `Add event=CHOICE n=INTEGER 'tags[]=TEXT'. event is one of: APPROVE, COMMENT. To see the arguments: mcpcli describe -s 'node a.js' -- -t`,
    })
  })

  const WRONG_TYPES = [
    [{items: {type: 'string'}, type: 'array'}, 'bug', `a takes string[], not a string. Write 'a[]=bug'.`],
    [{items: {type: 'integer'}, type: 'array'}, [1, 'x'], 'a.1 takes integer, not a string. Write a.1=INTEGER.'],
    [{items: edit, type: 'array'}, 'x', `a takes array, not a string. Write 'a[].oldText=TEXT'.`],
    [{type: 'object'}, [], 'a takes object, not an array. Write a.KEY=VALUE.'],
    [{type: 'boolean'}, 'nope', 'a takes boolean, not a string. Write a=true or a=false.'],
    [{type: 'integer'}, 1.5, 'a takes integer, not a fraction. Write a=INTEGER.'],
  ]
  for (const [a, value, text] of WRONG_TYPES)
    it(`warns that ${text}`, async () =>
      assert.deepEqual(await check({properties: {a}}, {a: value}), [`t: ${text} It is sent anyway.`]))

  it('does not warn of a value that fits one of the types', async () => {
    const a = {items: {type: ['integer', 'null']}}
    assert.deepEqual(await check({properties: {a}}, parseJson('{"a": [1, null, 18446744073709551615]}')), [])
  })

  it('checks nothing when it is off', async () => assert.deepEqual(await check(schema, {dry_run: 1}, 'off'), []))

  const DRAFTS = {
    'http://json-schema.org/draft-04/schema#': {exclusiveMinimum: true, minimum: 0},
    'http://json-schema.org/draft-07/schema#': {exclusiveMinimum: 0},
    'https://json-schema.org/draft/2019-09/schema': {exclusiveMinimum: 0},
    'https://json-schema.org/draft/2020-12/schema': {exclusiveMinimum: 0},
    'an unknown draft': {exclusiveMinimum: true, minimum: 0},
  }
  for (const [$schema, positive] of Object.entries(DRAFTS))
    it(`checks in full by ${$schema}, past foreign patterns and formats`, async () => {
      const whole = {
        $schema,
        properties: {n: {...positive, format: 'u64', type: 'integer'}, s: {pattern: '\\A(?P<x>a)'}},
      }
      const values = parseJson('{"n": 18446744073709551615, "s": "a"}')
      await check(whole, values, 'full')
      assert.equal(String(values.n), '18446744073709551615')
      await assert.rejects(check(whole, {n: 0}, 'full'), {code: 'INVALID_ARGUMENT', message: /n must be > 0/})
    })

  it('is not held up by a pattern that never ends', async () => {
    const [pattern, bait] = ['^(a+)+$', `${'a'.repeat(60)}!`]
    await assert.rejects(check({properties: {s: {pattern}}}, {s: bait}, 'full'), {message: /longer than the limit/})
    assert.equal((await check({patternProperties: {[pattern]: {}}, properties: {s: {}}}, {[bait]: 1})).length, 1)
  })
})
