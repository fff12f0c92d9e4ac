import assert from 'node:assert/strict'
import {Readable} from 'node:stream'

import {gatherArguments} from '../../src/arguments/gather.ts'
import {Context} from '../../src/terminal/context.ts'

const object = (properties, required = Object.keys(properties)) => ({properties, required, type: 'object'})
const [integer, string] = [{type: 'integer'}, {type: 'string'}]

/** `stdin` is piped text, or null for a pipe that stays silent. Without it, stdin must not be touched. */
async function gather(inputSchema, stdin, options) {
  let stderr = ''
  const sink = {isTerminal: false, write: async (text) => void (stderr += text)}
  const input = () => (stdin === undefined ? assert.fail('stdin was touched') : stdin)
  const context = new Context({
    env: {},
    peekStdin: async () => (input() === null ? 'silent' : stdin ? 'waiting' : 'ended'),
    stderr: sink,
    stdin: () => (input() === null ? new Readable({read() {}}) : Readable.from([Buffer.from(stdin)])),
    stdinIsTerminal: () => false,
    stdout: sink,
  })
  const settings = {serverWords: ['-s', 'x'], timeoutSeconds: 0, ...options}
  const values = await gatherArguments(context, {inputSchema, name: 't'}, {pairs: []}, settings)
  return {stderr, values}
}
const answered = async (schema, stdin) => (await gather(schema, stdin)).values

describe('a call with no pairs, and no terminal', () => {
  const optional = object({dryRun: {type: 'boolean'}, scale: {default: 'css'}}, ['scale'])
  const form = object({count: integer, zip: string, unit: {default: 'kg'}}, ['count', 'zip'])

  it('stops when input is waiting that no question would read, with --json too', async () => {
    for (const json of [false, true])
      await assert.rejects(gather(optional, '{"dryRun": true}', {json}), {
        code: 'USAGE',
        hint: /--no-input.*: mcpcli call t -s x --input -$/,
      })
  })

  it('does not suggest a real call in place of a dry run', () =>
    assert.rejects(gather(optional, '{}', {isDryRun: true}), {hint: /-s x --dry-run --input -$/}))

  it('goes on when stdin has ended, and warns when it is open and silent', async () => {
    assert.deepEqual(await gather(optional, ''), {stderr: '', values: {}})
    assert.match((await gather(optional, null)).stderr, /open and silent.*--input -.*--no-input/)
  })

  it('leaves stdin alone under --no-input, for a tool with no properties, and rather than ask under --json', async () => {
    for (const [schema, options] of [[optional, {noInput: true}], [{}], [form, {json: true}]])
      assert.deepEqual(await gather(schema, undefined, options), {stderr: '', values: {}})
  })

  it('takes one answer a line, whatever the line ends', async () => {
    for (const stdin of ['3\n007\nlb\n', '\uFEFF3\r\n007\r\nlb'])
      assert.deepEqual(await answered(form, stdin), {count: 3, unit: 'lb', zip: '007'})
    assert.deepEqual(await answered(form, '3\n1\n'), {count: 3, zip: '1'})
    await assert.rejects(answered(form, '3\n'), /missing required argument: zip/)
    await assert.rejects(answered(form, '\n1\n'), /missing required arguments: count, zip/)
  })

  it('takes a required default for an empty line, and at the end of input', async () => {
    const schema = object({a: {default: 1}, b: string, c: {default: 3}})
    assert.deepEqual(await answered(schema, '\nx\n'), {a: 1, b: 'x', c: 3})
  })

  it('points to --input - when the lines are the arguments as JSON', async () => {
    for (const indent of [0, 2])
      await assert.rejects(answered(form, JSON.stringify({count: 1, zip: 'x'}, undefined, indent)), {hint: /--input -/})
  })
})

describe('being asked for an object', () => {
  const at = object({city: string, geo: object({lat: integer}), note: {}}, ['city', 'geo'])

  it('asks for its fields', async () => {
    const {stderr, values} = await gather(object({at, n: integer}), 'Oslo\n59\n1.10\n2\n')
    assert.deepEqual(values, {at: {city: 'Oslo', geo: {lat: 59}, note: '1.10'}, n: 2})
    assert.match(stderr, /^at\.city \(string; required\): \nat\.geo\.lat /)
    await assert.rejects(answered(object({at}), 'Oslo\n\n'), /argument: at\.geo\.lat\./)
  })

  it('takes the whole object as JSON at its first prompt, or its only one', async () => {
    assert.deepEqual(await answered(object({at, n: integer}), '{"city": "A"}\n2\n'), {at: {city: 'A'}, n: 2})
    assert.deepEqual(await answered(object({at}), 'A\n{"lat": 1}\n'), {at: {city: 'A', geo: {lat: 1}}})
    assert.deepEqual(await answered(object({at: {type: 'object'}}), '{"x": 1}\n'), {at: {x: 1}})
  })

  it('asks first whether to fill in an optional one', async () => {
    const schema = object({at, n: integer}, ['n'])
    for (const no of ['', 'n']) assert.deepEqual(await answered(schema, `${no}\n2\n`), {n: 2})
    assert.deepEqual(await answered(schema, 'y\nA\n1\n\n2\n'), {at: {city: 'A', geo: {lat: 1}}, n: 2})
  })

  it('asks for a discriminator first, and then only for its branch', async () => {
    const oneOf = [object({last4: string, kind: {const: 'card'}}), object({kind: {const: 'bill'}, days: integer})]
    assert.deepEqual(await answered(object({pay: {oneOf}}), 'bill\n30\n'), {pay: {days: 30, kind: 'bill'}})
  })

  it('ends on an object that requires itself', () =>
    assert.rejects(
      answered(object({next: {$ref: '#/properties/next', ...object({next: {$ref: '#'}})}}), ''),
      /missing/,
    ))
})
