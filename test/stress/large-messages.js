// Time and peak memory for large results on each transport: node test/stress/large-messages.js [MB]...
// Build first. ONLY=PATTERN runs the rows whose names match.
// It fails when output is not whole, or when the peak for 100 MB or more reaches five times the message.
import {readFileSync, statSync} from 'node:fs'
import {open} from 'node:fs/promises'
import {join} from 'node:path'

import {Sandbox} from '../support/sandbox.js'

const MOST_TIMES_THE_MESSAGE = 5
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 100]

const asText = (unit) => (bytes) => {
  const text = unit.repeat(bytes / (Buffer.byteLength(JSON.stringify(unit)) - 2))
  return {output: `${text}.\n`, result: {content: [{text: `${text}.`, type: 'text'}]}}
}

function asRows(bytes) {
  const row = (id) => ({id, name: `row ${id} é€`, note: 'x'.repeat(120), score: id / 8})
  const rows = Array.from({length: bytes / JSON.stringify(row(100_000)).length}, (_, id) => row(id))
  return {output: `${JSON.stringify({rows}, undefined, 2)}\n`, result: {structuredContent: {rows}}}
}

const asJson = (make) => (bytes) => {
  const {result} = make(bytes)
  return {output: `${JSON.stringify(result, undefined, 2)}\n`, result}
}

const withLargeInteger = (bytes) => {
  const {output, result} = asRows(bytes)
  const grow = (text) => text.replace(/("id": ?)0,/, '$19007199254740993,')
  return {output: grow(output), text: grow(JSON.stringify(result))}
}

function asImage(bytes) {
  const image = {data: 'AAAA'.repeat(bytes / 4), mimeType: 'image/png', type: 'image'}
  return {output: `[image: image/png, ${bytes * 0.75} bytes]\n`, result: {content: [image]}}
}

const ASCII = 'a line of plain text, as in a log file\n'
const MIXED = `${ASCII.repeat(20)}é € 😀\n`
const ROWS_SCHEMA = {properties: {rows: {items: {required: ['id']}, type: 'array'}}, type: 'object'}
const KINDS = {
  ascii: {make: asText(ASCII)},
  'mostly ascii': {make: asText(MIXED)},
  cjk: {make: asText('日本語のテキスト')},
  'text --json': {flags: ['--json'], make: asJson(asText(MIXED))},
  image: {make: asImage},
  rows: {make: asRows},
  'rows, schema': {make: asRows, outputSchema: ROWS_SCHEMA},
  'rows, 2^53+1': {make: withLargeInteger, outputSchema: ROWS_SCHEMA},
}
const TRANSPORTS = {stdio: ['stdio'], sse: ['sse'], 'http stream': ['http'], 'http json': ['http', {json: true}]}

const PEAK_REPORTER = `process.on('exit', () => require('fs').writeFileSync('peak', String(process.resourceUsage().maxRSS)))`

async function measure(box, {flags = [], outputSchema}, [transport, options]) {
  const run = async (_, peer) => peer.rawResult((await import('node:fs')).readFileSync('result.json', 'utf8'))
  const server = await box.puppet({...options, tools: [{name: 't', outputSchema, run}]}, transport)
  const output = await open(join(box.cwd, 'output'), 'w')
  const words = ['--require', box.write('peak.cjs', PEAK_REPORTER), box.executable, 'call', 't', '-s', server.target]
  const startedAt = performance.now()
  const {status, stderr} = await box.launch(process.execPath, [...words, '-t', '0', ...flags], {
    stdio: ['ignore', output.fd, 'pipe'],
  }).done
  const ms = performance.now() - startedAt
  await output.close()
  return {ms, peak: Number(readFileSync(join(box.cwd, 'peak'), 'utf8')) * 1024, status, stderr}
}

const isChosen = (name) => new RegExp(process.env.ONLY ?? '').test(name)
let [passed, failed] = [0, 0]
for (const megabytes of sizes) {
  for (const [kindName, kind] of Object.entries(KINDS)) {
    const transports = Object.entries(TRANSPORTS).filter(([name]) => isChosen(`${kindName} on ${name}`))
    if (transports.length === 0) continue
    const box = new Sandbox()
    try {
      const {output, result, text = JSON.stringify(result)} = kind.make(megabytes * 1e6)
      const {size} = statSync(box.write('result.json', text))
      for (const [transportName, transport] of transports) {
        const {ms, peak, status, stderr} = await measure(box, kind, transport)
        const isWhole = status === 0 && stderr === '' && readFileSync(join(box.cwd, 'output'), 'utf8') === output
        const isGood = isWhole && (megabytes < 100 || peak < MOST_TIMES_THE_MESSAGE * size)
        if (isGood) passed++
        else failed++
        const figures = `${ms.toFixed(0)} ms, peak ${(peak / 1e6).toFixed(0)} MB (${(peak / size).toFixed(1)}x)`
        console.log(`${isGood ? 'ok  ' : 'FAIL'} ${megabytes} MB ${kindName} on ${transportName}: ${figures}`)
        if (!isWhole) console.log(`     the output is not whole (exit ${status}) ${stderr}`)
      }
    } finally {
      await box.dispose()
    }
  }
}
console.log(`${passed} passed, ${failed} failed`)
process.exitCode = failed > 0 ? 1 : 0
