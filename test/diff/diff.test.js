import assert from 'node:assert/strict'

import {failed, ok, scenario} from '../support/sandbox.js'

const string = {type: 'string'}
const object = (properties, rest) => ({properties, type: 'object', ...rest})
const taking = (...parts) => [{inputSchema: object(...parts), name: 't'}]
const giving = (...parts) => [{inputSchema: object({}), name: 't', outputSchema: object(...parts)}]
const optional = (schema) => ({anyOf: [schema, {type: 'null'}]})
const tagged = (kind, rest) => object({kind: {const: kind}, ...rest})
const tree = (value) =>
  taking({root: {$ref: '#/$defs/node'}}, {$defs: {node: object({next: optional({$ref: '#/$defs/node'}), value})}})

/** The old list, the new list, and the one change between them. */
const CHANGES = {
  breaking: {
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
      /input.a.b was removed/,
    ],
    'an output property removed': [giving({a: string}), giving({}), /output.a was removed/],
    'the output schema removed': [giving({a: string}), taking({}), /output is no longer declared/],
  },
  compatible: {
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
    'a bound changed': [taking({a: {maximum: 5}}), taking({a: {maximum: 3}}), /maximum changed from 5 to 3/],
    'a default changed': [taking({a: {default: 1}}), taking({a: {}}), /default was removed/],
    'annotations changed': [[{annotations: {readOnlyHint: true}, name: 't'}], [{name: 't'}], /annotations was removed/],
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

const diff = (box, before, after, ...flags) =>
  box.run(['diff', box.write('old.json', before), box.write('new.json', after), ...flags])

describe('diff', () => {
  for (const [kind, cases] of Object.entries(CHANGES))
    for (const [title, [before, after, pattern]] of Object.entries(cases))
      scenario(`${kind}: ${title}`, async (box) => {
        const run = await diff(box, before, after, '--json')
        const changes = JSON.parse(run.stdout)
        assert.deepEqual(
          changes.map((change) => change.kind),
          [kind],
          run.stdout,
        )
        assert.match(`${changes[0].path} ${changes[0].message}`, pattern)
        assert.equal(run.status, kind === 'breaking' ? 1 : 0)
        assert.equal((await diff(box, before, after, '--strict')).status, 1)
      })

  scenario('ends on a recursive schema', async (box) => {
    const run = await diff(box, tree(string), tree({type: 'integer'}))
    assert.match(
      run.stdout,
      /^breaking +t input.root.*value: changed its type from string to integer\n1 breaking, 0 unclassified, 0 compatible.\n$/,
    )
  })

  scenario('compares a saved list with a live server, however the file was saved', async (box) => {
    const saved = ok(await box.run(['list', '--json', '-s', 'demo'])).stdout
    for (const content of [
      saved,
      Buffer.from(`\uFEFF${saved.replaceAll('\n', '\r\n')}`, 'utf16le'),
      JSON.stringify(JSON.parse(saved).reverse()),
    ])
      ok(await box.run(['diff', box.write('old.json', content), '-s', 'demo', '--strict']), 'No changes.\n')
    const run = await box.run(['diff', box.write('old.json', saved.replace('"add_numbers"', '"sum"')), '-s', 'demo'])
    assert.match(run.stdout, /^breaking +sum: was removed\ncompatible +add_numbers: was added\n/)
    assert.equal(run.status, 1)
  })

  scenario('refuses a file that is no tool list', async (box) => {
    failed(await diff(box, {error: {code: 'TIMEOUT'}}, []), /old.json does not hold a list of tools[^]*list --json/, 2)
    failed(await diff(box, [], [], '-s', 'demo'), /second file and --server/, 2)
  })
})
