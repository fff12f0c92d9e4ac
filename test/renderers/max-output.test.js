import assert from 'node:assert/strict'
import {existsSync, readFileSync, statSync, truncateSync, utimesSync} from 'node:fs'
import {dirname} from 'node:path'

import fc from 'fast-check'

import {headOf, parseBytes} from '../../src/text/size.ts'
import {closedPipe, inProcess} from '../call/in-process.js'
import {bothWays} from '../support/both-ways.js'
import {linkPlugin} from '../support/plugins.js'
import {anyText, property} from '../support/properties.js'
import {failed, ok} from '../support/sandbox.js'
import {doing, returning, text} from '../support/transports.js'

const ROWS = Array.from({length: 9000}, (_, n) => `row "${n}" é\n`).join('')
const LIMIT = ['--max-output', '1k']

/** The file that stderr names, which has the size that it gives. */
function kept({stderr}) {
  const [, size, path] = /^The \w+ was cut\. All (\d+) bytes are in (.*)$/m.exec(stderr) ?? assert.fail(stderr)
  const bytes = readFileSync(path)
  assert.equal(bytes.length, Number(size))
  return {bytes, path, text: String(bytes)}
}

function nearlyFull(output) {
  const size = Buffer.byteLength(output)
  assert.ok(size > 900 && size <= 1000, `${size} bytes`)
}

describe('sizes', () => {
  it('are bytes, or have k or M', () => {
    assert.deepEqual(['0', '900', '20k', '20KB', '1.5M'].map(parseBytes), [0, 900, 20_000, 20_000, 1_500_000])
    for (const word of ['', 'k', '-1', '1.5', '1e3', '1 k', '2G']) assert.equal(parseBytes(word), undefined, word)
  })

  property('a head fits its room, and halves no character', anyText, fc.nat(30), (whole, room) => {
    const head = headOf(whole, room)
    assert.ok(whole.startsWith(head) && head.isWellFormed() && Buffer.byteLength(head) <= room)
    assert.equal(head === whole, Buffer.byteLength(whole) <= room)
  })

  it('a head ends with a line, unless that wastes half of its room', () => {
    assert.deepEqual([headOf('one\ntwo\nthree', 10), headOf('a\nlong line', 8)], ['one\ntwo\n', 'a\nlong l'])
  })
})

describe('--max-output', () => {
  const rows = (box) => box.memory(doing(() => ROWS))

  inProcess('prints the start, and keeps the whole output in a private file', async (box) => {
    const content = [text('first'), text(ROWS), text('😀'.repeat(900))]
    const server = box.memory(returning({content, structuredContent: ROWS.split('\n')}))
    for (const flags of [[], ['--raw'], ['--structured'], ['-o', '-']]) {
      const [whole, run] = [ok(await box.call(server, flags)), ok(await box.call(server, [...flags, ...LIMIT]))]
      nearlyFull(run.stdout)
      assert.ok(run.stdout.endsWith('\n') && whole.stdout.startsWith(run.stdout) && kept(run).text === whole.stdout)
      assert.equal(statSync(kept(run).path).mode & 0o77, 0)
    }
  })

  inProcess('cuts one long line at a character, and changes nothing that fits', async (box) => {
    const server = box.memory(doing(({n}) => `abc${'😀'.repeat(n)}`))
    assert.equal(ok(await box.call(server, ['n=249', ...LIMIT]), `abc${'😀'.repeat(249)}\n`).stderr, '')
    assert.match(ok(await box.call(server, ['n=250', ...LIMIT]), `abc${'😀'.repeat(249)}`).stderr, /^\nThe output/)
  })

  inProcess('comes from MCPCLI_MAX_OUTPUT, which the flag overrides', async (box) => {
    const server = rows(box)
    const env = {MCPCLI_MAX_OUTPUT: '1k'}
    failed(await box.call(server, [], {env: {MCPCLI_MAX_OUTPUT: 'lots'}}), /MCPCLI_MAX_OUTPUT must be a size/, 2)
    assert.deepEqual(server.calls, [])
    nearlyFull(ok(await box.call(server, [], {env})).stdout)
    ok(await box.call(server, ['--max-output', '0'], {env}), ROWS)
  })

  inProcess('with --json prints one document that says so, and the status stays the call’s', async (box) => {
    for (const isError of [undefined, true]) {
      const result = {content: [text(ROWS)], ...(isError && {isError})}
      const run = await box.call(box.memory(returning(result)), ['--json', ...LIMIT])
      const [{preview, ...members}, file] = [JSON.parse(run.stdout), kept(run)]
      nearlyFull(run.stdout)
      assert.deepEqual(members, {bytes: file.bytes.length, path: file.path, truncated: true, ...(isError && {isError})})
      assert.deepEqual(
        [run.status, JSON.parse(file.text), file.text.startsWith(preview)],
        [isError ? 1 : 0, result, true],
      )
    }
    assert.ok(JSON.parse(ok(await box.call(rows(box), ['--json', '--max-output', '1'])).stdout).path)
  })

  inProcess('holds for the text of an error, with secrets masked in its file too', async (box) => {
    const long = `${ROWS}hunter2hunter2`
    const flags = [...LIMIT, '-e', 'API_TOKEN=hunter2hunter2']
    const run = failed(await box.call(box.memory(returning({content: [text(long)], isError: true})), flags), /row "0"/)
    nearlyFull(run.stderr)
    assert.ok(kept(run).text === `${ROWS}***`)

    const refused = await box.call(box.memory(doing((_, peer) => peer.fail(-32000, long))), [...flags, '--json'])
    const {code, details, rpcCode} = JSON.parse(refused.stdout).error
    nearlyFull(refused.stdout)
    assert.deepEqual([refused.status, code, rpcCode], [1, 'RPC_ERROR', -32000])
    assert.ok(kept({stderr: details}).text.endsWith(`${ROWS}***`))
    failed(await box.run(['call', 'u', '-s', rows(box).target, '--max-output', '1']), /no tool "u"\.\n(?!The error)/)
  })

  inProcess('on a terminal counts what is shown, and the file has the exact text', async (box) => {
    const whole = '\x1b[2J\x1b[31mred\n'.repeat(500)
    const run = ok(await box.call(box.memory(doing(() => whole)), LIMIT, {isTerminal: true}), /^(\\u001b\[2Jred\n)+$/)
    assert.ok(run.bytes.length <= 1000 && kept(run).text === whole)
  })

  inProcess('holds for a resource, and prints no piece of a binary one', async (box) => {
    const bytes = {binary: Buffer.alloc(5000, 0xff), text: Buffer.from(ROWS)}
    const on = {'resources/read': ({uri}) => ({contents: [{blob: bytes[uri].toString('base64'), uri}]})}
    const {target} = box.memory({capabilities: {resources: {}}, on})
    const read = (uri) => box.run(['resources', 'read', uri, '-s', target, ...LIMIT])
    assert.deepEqual(kept(ok(await read('binary'), '')).bytes, bytes.binary)
    const run = ok(await read('text'))
    nearlyFull(run.stdout)
    assert.ok(ROWS.startsWith(run.stdout) && kept(run).text === ROWS)
  })

  inProcess('names the file even when the reader has left', async (box) => {
    assert.ok(kept(ok(await box.call(rows(box), LIMIT, {reader: closedPipe}))).text === ROWS)
  })

  inProcess('falls back on the temporary folder, and with no folder cuts nothing', async (box) => {
    const env = {XDG_CACHE_HOME: box.write('a file', '')}
    assert.equal(dirname(kept(await box.call(rows(box), LIMIT, {env})).path), box.tmp)
    const run = await box.call(rows(box), LIMIT, {env: {...env, TMPDIR: env.XDG_CACHE_HOME}})
    assert.match(ok(run, ROWS).stderr, /not cut/)
  })

  inProcess('clears away its own files once they are old, or take too much room', async (box) => {
    const cut = async () => kept(await box.call(rows(box), LIMIT)).path
    const age = (path, hours) => utimesSync(path, new Date(), new Date(Date.now() - hours * 3_600_000))
    const paths = [await cut(), await cut(), await cut(), box.write('~/.cache/mcpcli/results/mine.txt', '')]
    for (const [index, hours] of [1, 2, 25, 25].entries()) age(paths[index], hours)
    await cut()
    assert.deepEqual(paths.map(existsSync), [true, true, false, true])
    truncateSync(paths[1], 1e9)
    age(paths[1], 2)
    await cut()
    assert.deepEqual(paths.map(existsSync), [true, false, false, true])
  })
})

bothWays('--max-output through the executable', (scenario) => {
  scenario.always('holds for each line of a shell, by the caller’s own variable', async (box) => {
    const server = await box.puppet(doing(() => 'row\n'.repeat(1000)))
    const options = {env: {MCPCLI_MAX_OUTPUT: '10'}, stdin: 't\nt --max-output 4\n'}
    const run = ok(await box.run(['shell', '-s', server.target], options), 'row\nrow\nrow\n')
    assert.equal(kept(run).text, 'row\n'.repeat(1000))
  })

  scenario('holds for what a plugin renders', async (box) => {
    const renderers = [{block: 'text', module: './long.js', name: 'long'}]
    await linkPlugin(box, 'long', {renderers}, {'long.js': 'export default ({text}) => Buffer.from(text.repeat(900))'})
    const run = ok(await box.call(await box.puppet(doing(() => 'é\n')), ['--max-output', '7']), 'é\né\n')
    assert.equal(kept(run).text, 'é\n'.repeat(900))
  })
})
