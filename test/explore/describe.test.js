import assert from 'node:assert/strict'

import {describeTool} from '../../src/explore/tool-details.ts'
import {json, ok, scenario} from '../support/sandbox.js'

const paint = {bold: String, cyan: String, red: String}
const described = (inputSchema) => describeTool({definition: {}, inputSchema, name: 't'}, [], paint).join('\n')
const object = (properties) => ({properties, required: Object.keys(properties), type: 'object'})

const forecast = {
  annotations: {destructiveHint: true},
  description: 'Tomorrow’s weather.\nFrom a satellite.',
  inputSchema: {
    properties: {
      unit: {default: 'celsius', enum: ['celsius', 'kelvin']},
      city: {default: "St John's", description: 'Where', type: 'string'},
      stops: {items: object({lat: {type: 'number'}}), type: 'array'},
    },
    required: ['city', 'stops'],
  },
  name: 'forecast',
  outputSchema: {properties: {degrees: {type: 'number'}}},
}

describe('describe', () => {
  scenario('shows everything, and a line that works when pasted', async (box) => {
    box.write('my config.json', {mcpServers: {sky: (await box.puppet({tools: [forecast]})).entry}})
    const {stdout} = ok(await box.run(['describe', 'forecast', '-c', 'my config.json']))
    const [shown, line] = stdout.split('\nCall it\n  mcpcli ')
    assert.equal(
      shown,
      `forecast [destructive]
Tomorrow’s weather.
From a satellite.

Arguments
  unit  string; one of: celsius, kelvin; default: celsius
  city  string; required; default: St John's
      Where
  stops  object[]; required
  stops.0.lat  number; required

Output
  degrees  number
`,
    )
    const pasted = await box.launch('sh', ['-c', `node '${box.executable}' ${line}`]).done
    assert.deepEqual(json(pasted), {city: "St John's", stops: [{lat: 1}]})
  })

  scenario('shows no credential in its line, not even one that this server does not get', async (box) => {
    const flags = ['-e', 'TOKEN=hunter2hunter2', '-H', 'Authorization: Bearer hunter3hunter3']
    for (const transport of ['stdio', 'http']) {
      const {target} = await box.puppet({tools: [forecast]}, transport)
      const run = await box.run(['describe', 'forecast', '-s', target, ...flags])
      assert.doesNotMatch(ok(run, /mcpcli call .*\*\*\*/).stdout, /hunter/)
    }
  })

  it('shows each branch of a union, and bounds, formats and patterns', () => {
    const card = object({kind: {const: 'card'}, last4: {maxLength: 4, pattern: '^\\d+$', type: 'string'}})
    const invoice = object({days: {maximum: 365, minimum: 14, type: 'integer'}, kind: {enum: ['invoice', 'bill']}})
    const properties = {
      pay: {oneOf: [card, invoice], properties: {note: {type: 'string'}}},
      at: {
        anyOf: [
          {format: 'date', type: 'string'},
          {exclusiveMinimum: 0, type: 'number'},
        ],
      },
      ids: {items: {maximum: Number.MAX_SAFE_INTEGER, minimum: 0, type: 'integer'}, minItems: 1, type: 'array'},
    }
    assert.equal(
      described({anyOf: [{required: ['at']}, {required: ['ids']}], properties, required: ['pay']}),
      `t

Arguments
  pay  object; required
  pay.note  string
  pay.kind  string; required; one of: card, invoice, bill
  with pay.kind=card:
    pay.last4  string; required; length <= 4; pattern: ^\\d+$
  with pay.kind=invoice or bill:
    pay.days  integer; required; >= 14; <= 365
  at  string|number; as string: format: date; as number: > 0
  ids  integer[]; items >= 1; each: >= 0
  required: either at or ids

Call it
  mcpcli call t at=DATE pay.kind=card pay.last4=TEXT
  mcpcli call t at=DATE pay.kind=invoice pay.days=14
  mcpcli call t at=DATE pay.kind=bill pay.days=14`,
    )
  })

  it('suggests --input for a key that no pair can name', () =>
    assert.match(described(object({'a=b': {}})), /printf %s '\{"a=b":"TEXT"\}' \| mcpcli call t --input -$/))

  scenario('is what call TOOL --help runs, wherever the flags stand', async (box) => {
    ok(await box.run(['call', '-s', 'demo', 'add_numbers', 'a=1', '--help']), /^add_numbers/)
    ok(await box.run(['call', '-s', 'demo', '--help']), /USAGE/)
  })

  it('suggests no choice, not even the default, and meets the conditions of lists and maps', () => {
    const schema = object({
      event: {default: 'APPROVE', enum: ['APPROVE', 'COMMENT']},
      ids: {items: {type: 'integer'}, minItems: 2, type: 'array', uniqueItems: true},
      labels: {additionalProperties: {type: 'string'}, minProperties: 1, type: 'object'},
      scopes: {contains: {const: 'read'}, items: {type: 'string'}, type: 'array'},
    })
    assert.equal(
      described(schema).split('\n').at(-1),
      "  mcpcli call t event=CHOICE 'ids[]=1' 'ids[]=INTEGER' labels.KEY=TEXT 'scopes[]=read'",
    )
  })

  it('ends on schemas that recur, and tells apart objects that share a base', () => {
    const ref = (name) => ({$ref: `#/$defs/${name}`})
    const branch = (name) => ({properties: {[name]: {}, of: {items: ref('filter'), type: 'array'}}, type: 'object'})
    const pet = (sound) => ({allOf: [ref('base'), {properties: {[sound]: {}}}]})
    const $defs = {
      base: {properties: {meta: {type: 'object'}}},
      filter: {anyOf: [branch('and'), branch('or')]},
      list: {properties: {next: {anyOf: [ref('list'), {type: 'null'}]}}},
      wide: object(Object.fromEntries([...'abcdefghijklmnopqrst'].map((key) => [key, ref('wide')]))),
    }
    assert.match(
      described({$defs, properties: {cat: pet('purr'), dog: pet('bark'), filter: ref('filter'), list: ref('list')}}),
      /cat\.purr[^]*dog\.bark[^]*filter\.of\.0\.… {2}like filter\n {2}filter\.or [^]*next\.… {2}like list/,
    )
    const anyOf = Array.from({length: 100}, () => ({$ref: '#/properties/a'}))
    assert.match(described({properties: {a: {anyOf}}}), /\n {2}a {2}any\n/)
    assert.match(described({$defs, ...ref('wide')}), /\n {2}t\.… {2}like the whole[^]*--input FILE$/)
  })
})
