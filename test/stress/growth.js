// Holds that ten times the input costs at most 12 times as much: node test/stress/growth.js
import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'

import {ok, Sandbox} from '../support/sandbox.js'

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

const tools = [
  {
    name: 'images',
    run: ({n}) => ({content: Array(n).fill({data: 'A'.repeat(4000), mimeType: 'image/png', type: 'image'})}),
  },
  {name: 'lines', run: ({n}) => 'a line of é and more text\n'.repeat(n)},
  {name: 'blocks', run: ({n}) => ({content: Array(n).fill({text: 'a block', type: 'text'})})},
  {name: 'takes', run: (values) => `${Object.keys(values).length}`},
  {
    name: 'logs',
    run: ({n}) => new Promise((done) => process.stderr.write('a line of the log\n'.repeat(n), () => done(''))),
  },
]

const box = new Sandbox()
const {target} = await box.puppet({tools})
const call = (tool, ...words) => ['call', tool, '-s', target, ...words]
const calling =
  (tool, ...flags) =>
  (n) =>
  async () =>
    ok(await box.run(call(tool, `n=${n}`, ...flags)))

const diffing = (schemaOf) => (size) => {
  const files = ['string', 'integer'].map((type) =>
    box.write(`${type}.json`, [{inputSchema: schemaOf(size, type), name: 't'}]),
  )
  return async () => assert.match((await box.run(['diff', ...files])).stdout, /^breaking/)
}

const pairs = (size) => async () =>
  ok(await box.run(call('takes', '--validate', 'off', ...times(size, (index) => `k${index}=1`))), `${size}\n`)

async function trustedEntries(size) {
  box.write('.mcp.json', {
    mcpServers: Object.fromEntries(times(size, (index) => [`s${index}`, {command: `run${index}`}])),
  })
  ok(await box.run(['servers', 'trust']))
  return async () => assert.equal(ok(await box.run(['servers'])).stdout.match(/ ready /g).length, size)
}

const slowReader = (n) => async () => {
  const {child, done} = box.start(call('logs', `n=${n}`, '-v'))
  child.stderr.pause()
  await sleep(200)
  child.stderr.resume()
  assert.equal((await done).status, 0)
}

/** The smaller size, and what prepares a run of a given size. */
const CASES = {
  '--save': [700, calling('images', '--save', 'out')],
  '--max-output': [200_000, calling('lines', '--max-output', '20k')],
  '--max-output with --json': [200_000, calling('lines', '--max-output', '20k', '--json')],
  '--max-output with many blocks': [10_000, calling('blocks', '--max-output', '20k')],
  '--output': [200_000, calling('lines', '-o', 'out.txt')],
  ...Object.fromEntries(
    Object.entries(SCHEMAS).map(([name, schemaOf]) => [`diff on ${name}`, [1500, diffing(schemaOf)]]),
  ),
  pairs: [5000, pairs],
  '-v kept alive': [20_000, calling('logs', '-v', '--keep-alive', '60')],
  '-v behind a slow reader': [20_000, slowReader],
  'servers with trusted entries': [500, trustedEntries],
}

async function time(prepare, size) {
  const run = await prepare(size)
  const startedAt = performance.now()
  await run()
  return performance.now() - startedAt
}

try {
  for (const [name, [size, prepare]] of Object.entries(CASES)) {
    await time(prepare, 1)
    const [small, large] = [await time(prepare, size), await time(prepare, 10 * size)]
    console.log(`${name}: ${Math.round(small)} ms, then ${Math.round(large)} ms (${(large / small).toFixed(1)} times)`)
    if (large > 12 * small) process.exitCode = 1
  }
} finally {
  await box.dispose()
}
