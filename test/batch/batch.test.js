import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'

import {Stats} from '../../src/batch/stats.ts'
import {closedPipe, inProcess} from '../call/in-process.js'
import {never, said} from '../mcp/in-memory.js'
import {bothWays} from '../support/both-ways.js'
import {needs, until} from '../support/processes.js'
import {failed, ok} from '../support/sandbox.js'
import {doing, returning, taking} from '../support/transports.js'

const jsonl = (...rows) => rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`).join('')
const outcomes = ({stdout}) =>
  stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line))
const summary = (run) =>
  outcomes(run).map(({error, line, result}) => `${line} ${error?.code ?? result.content[0].text}`)

const tool = {
  inputSchema: {properties: {dryRun: {}, n: {}, then: {}, wait: {}}, required: ['n'], type: 'object'},
  name: 't',
  async run({n, then, wait = 0}, peer) {
    await peer.sleep(wait)
    if (then === 'hang') return peer.hang()
    if (then === 'cut') return peer.cut()
    return {content: [{text: `n=${n}`, type: 'text'}], isError: then === 'fail'}
  },
}

const batch = (box, {target}, args, options) => box.run(['batch', '-s', target, ...args], options)
const rows = (count) => jsonl(...Array.from({length: count}, (_, index) => ({n: index + 1})))

/** Resolves when calls have begun, and then stopped coming. */
async function stalled(server) {
  await until(() => server.calls.length > 0)
  for (let seen; seen !== (seen = server.calls.length);) await sleep(200)
}

/** The lines that stderr says have lost their output. */
function namedLines({stderr}) {
  const [, first, last = first] = /cut off for lines? (\d+)(?: to (\d+))?,/.exec(stderr) ?? []
  return first ? Array.from({length: last - first + 1}, (_, index) => Number(first) + index) : []
}

describe('batch', () => {
  inProcess('waits for as long as the server asks, or past the timeout sends no more', async (box) => {
    const http = (_, response, message) => {
      const {arguments: {wait} = {}} = message?.params ?? {}
      if (wait) globalThis.busyUntil = Date.now() + wait * 1000
      const isBusy = message?.method === 'tools/call' && Date.now() < globalThis.busyUntil
      return isBusy && response.writeHead(429, {'retry-after': wait ?? 0}).end()
    }
    const server = await box.puppet({http, tools: [tool]}, 'http')
    const run = await batch(box, server, ['--tool', 't'], {
      stdin: jsonl({n: 1, wait: 0.5}, {n: 2}, {n: 3, wait: 600}, {n: 4}),
    })
    assert.deepEqual(summary(run), ['1 HTTP_STATUS', '2 n=2', '3 HTTP_STATUS', '4 NOT_SENT'])
    assert.equal(outcomes(run)[0].error.retryAfter, 0.5)
    assert.equal(server.httpRequests.filter(({rpc}) => rpc === 'tools/call').length, 3)
  })

  inProcess('keeps the results of the lines that a question leaves in doubt', async (box) => {
    const run = async ({n}, peer) => {
      if (n === 2) await new Promise((resolve) => (globalThis.goOn = resolve))
      if (n === 3) globalThis.goOn(await peer.ask('elicitation/create', {message: 'Sure?'}))
      return `n=${n}`
    }
    const server = await box.puppet({tools: [{name: 't', run}]})
    const lines = outcomes(
      await batch(box, server, ['--tool', 't', '--concurrency', '2'], {stdin: jsonl({n: 1}, {n: 2}, {n: 3})}),
    )
    assert.deepEqual(
      lines.map(({error, result}) => [result.content[0].text, error?.mayHaveRun]),
      [
        ['n=1', undefined],
        ['n=2', true],
        ['n=3', true],
      ],
    )
  })

  inProcess('answers every line in order, with call’s checks, whatever fails', async (box) => {
    const server = await box.puppet({tools: [tool]})
    const call = (values, rest) => ({arguments: values, tool: 't', ...rest})
    const stdin = jsonl(
      call({n: 1, wait: 200}, {id: 'first'}),
      '',
      'oops',
      '[]',
      call({}),
      call({dry_run: true, n: 1}),
      {tool: 'u'},
      {args: {n: 1}, tool: 't'},
      call({n: 2, then: 'fail'}),
      call({n: 3}),
    )
    const run = await batch(box, server, ['--concurrency', '4'], {stdin})
    assert.deepEqual(summary(run), [
      '1 n=1',
      '3 BAD_INPUT',
      '4 BAD_INPUT',
      '5 MISSING_ARGUMENT',
      '6 MISSPELT_ARGUMENT',
      '7 UNKNOWN_TOOL',
      '8 BAD_INPUT',
      '9 n=2',
      '10 n=3',
    ])
    assert.deepEqual(
      outcomes(run)
        .filter(({ok}) => ok)
        .map(({id, line}) => [line, id]),
      [
        [1, 'first'],
        [10, undefined],
      ],
    )
    assert.deepEqual(
      [run.status, server.calls.length, server.pids.length, server.received('tools/list').length],
      [1, 3, 1, 1],
    )
  })

  inProcess('runs as many side by side as it is told', async (box) => {
    for (const [flags, most] of [
      [[], 1],
      [['--concurrency', '3'], 3],
    ]) {
      const seen = []
      let running = 0
      const server = box.memory(doing(() => (seen.push(++running), sleep(20).then(() => String(running--)))))
      ok(await batch(box, server, ['--tool', 't', ...flags], {stdin: rows(6)}))
      assert.equal(Math.max(...seen), most)
    }
  })

  inProcess('keeps the digits of large integers, in ids too', async (box) => {
    const server = await box.puppet({tools: [tool]})
    ok(
      await batch(box, server, [], {
        stdin: '{"id":12345678901234567891,"tool":"t","arguments":{"n":9007199254740993}}',
      }),
      /"id":12345678901234567891,/,
    )
    assert.match(server.calls[0].text, /"n":9007199254740993/)
  })

  inProcess('reads a file as people save it, and a line of bad bytes spoils only itself', async (box) => {
    const server = box.memory(doing(({n}) => `n=${n}`))
    const text = '\uFEFF{"n":"é"}\r\n \r\n{"n":"日本"}'
    const run = (bytes) => batch(box, server, ['--tool', 't', box.write('in.jsonl', bytes)])
    for (const bytes of [text, text.replaceAll('\n', ''), Buffer.from(text, 'utf16le')])
      assert.deepEqual(summary(await run(bytes)), ['1 n=é', '3 n=日本'])
    for (const length of [0, 17_000_000]) {
      const latin1 = Buffer.from(`{"n":"é${'a'.repeat(length)}"}\n{"n":1}\n`, 'latin1')
      assert.deepEqual(summary(await run(latin1)), ['1 BAD_INPUT', '2 n=1'])
    }
    assert.match(outcomes(await run('[{"n":1}]'))[0].error.hint, /jq -c/)
    failed(await batch(box, server, ['absent.jsonl']), /absent.jsonl: no such file/, 2)
    failed(await batch(box, server, ['--tool', 'tt']), /no tool "tt"/)
  })

  for (const transport of ['stdio', 'sse'])
    inProcess(`tells calls that may have run from lines never sent (${transport})`, async (box) => {
      const server = await box.puppet({tools: [tool]}, transport)
      const run = await batch(box, server, ['--tool', 't'], {stdin: jsonl({n: 1}, {n: 2, then: 'cut'}, {n: 3}, {n: 4})})
      assert.deepEqual(
        outcomes(run).map(({error, ok}) => ok || (error.mayHaveRun ? 'maybe' : error.code)),
        [true, 'maybe', 'NOT_SENT', 'NOT_SENT'],
      )
      assert.deepEqual([run.status, server.calls.length], [1, 2])
    })

  inProcess('gives a missing required property its default', async (box) => {
    const server = box.memory(taking({scale: {default: 'css', type: 'string'}}, {required: ['scale']}))
    const run = ok(await batch(box, server, ['--tool', 't'], {stdin: jsonl({}, {scale: 'device'})}))
    assert.deepEqual(summary(run), ['1 {"scale":"css"}', '2 {"scale":"device"}'])
  })

  inProcess('spends no wait on the server’s log for a line that the server refuses', async (box) => {
    const run = (_, peer) => (peer.emit({line: 'a note', type: 'log'}), peer.fail(-32000, 'No'))
    const [{error}] = outcomes(await batch(box, box.memory(doing(run)), ['--tool', 't'], {stdin: rows(1)}))
    assert.deepEqual([error.code, error.details], ['RPC_ERROR', undefined])
  })

  const typed = taking({n: {type: 'integer'}, on: {type: 'boolean'}, zip: {type: 'string'}}, {required: ['n']})

  inProcess('--dry-run checks every line, prints its arguments and calls nothing', async (box) => {
    const server = box.memory(typed)
    const run = await batch(box, server, ['--tool', 't', '--dry-run', '--coerce'], {stdin: jsonl({}, {n: '1'}, 'x')})
    assert.deepEqual(
      outcomes(run).map((line) => line.error?.code ?? line),
      ['MISSING_ARGUMENT', {arguments: {n: 1}, line: 2, ok: true}, 'BAD_INPUT'],
    )
    assert.deepEqual([run.status, server.calls], [1, []])
  })

  inProcess('--coerce types strings by the schema, and only when asked', async (box) => {
    const stdin = jsonl({n: '7', on: 'no', zip: '007'}, {n: '1', on: '', zip: ''})
    const sent = async (...flags) =>
      summary(ok(await batch(box, box.memory(typed), ['--tool', 't', ...flags], {stdin})))
    assert.deepEqual(await sent('--coerce'), ['1 {"n":7,"on":false,"zip":"007"}', '2 {"n":1,"zip":""}'])
    assert.equal((await sent())[0], '1 {"n":"7","on":"no","zip":"007"}')
  })

  inProcess('--coerce and --dry-run do not go on without the schema', async (box) => {
    const server = box.memory({...typed, on: {'tools/list': (_, peer) => peer.fail(-32603, 'No list')}})
    for (const flag of ['--coerce', '--dry-run'])
      failed(await batch(box, server, ['--tool', 't', flag], {stdin: rows(1)}), /No list/)
    assert.deepEqual(server.calls, [])
  })

  inProcess('--strict fails only the lines whose results are off, and keeps those results', async (box) => {
    const outputSchema = {properties: {n: {maximum: 2}}, type: 'object'}
    const run = ({n}) => ({content: [n === 2 ? {type: 'text'} : said('hi').content[0]], structuredContent: {n}})
    const server = box.memory({tools: [{name: 't', outputSchema, run}]})
    ok(await batch(box, server, ['--tool', 't'], {stdin: rows(3)}))
    const strict = await batch(box, server, ['--tool', 't', '--strict', '--concurrency', '3'], {stdin: rows(3)})
    assert.deepEqual(
      [strict.status, ...outcomes(strict).map(({error, ok, result}) => [ok, error?.code, result.structuredContent.n])],
      [1, [true, undefined, 1], [false, 'PROTOCOL', 2], [false, 'PROTOCOL', 3]],
    )
  })

  inProcess('--stats ends stderr, and counts only the calls that went out', async (box) => {
    const run = await batch(box, box.memory(typed), ['--tool', 't', '--stats'], {stdin: jsonl({n: 1}, {}, {n: 2})})
    assert.match(run.stderr, /lines failed\.\n2 calls in [\d.]+ s: [\d.]+ calls\/s\nLatency: p50 .* max [\d.]+ ms\n$/)
    assert.equal(outcomes(run).length, 3)
  })

  it('--stats gives the rate over the whole run, and percentiles of the calls', () => {
    const stats = new Stats()
    assert.equal(stats.summary(), 'No call was made.')
    for (let ms = 1; ms <= 100; ms++) stats.add(50, 50 + ms / 2)
    const latency = 'p50 25 ms, p90 45 ms, p95 47.5 ms, p99 49.5 ms, max 50 ms'
    assert.equal(stats.summary(), `100 calls in 0.05 s: 2000 calls/s\nLatency: ${latency}`)
  })
})

describe('a batch and its reader', () => {
  const begin = (box, {target}, flags, options) => box.begin(['batch', '-s', target, '--tool', 't', ...flags], options)

  for (const [megabytes, concurrency, most] of [
    [15, 1, 4],
    [15, 3, 4],
    [65, 1, 1],
  ])
    inProcess(`holds ${most} of ${megabytes} MB for a stalled reader, ${concurrency} at a time`, async (box) => {
      const large = 'x'.repeat(megabytes * 1e6)
      const server = box.memory(doing(() => large))
      let leave
      const reader = () => new Promise((resolve) => (leave = resolve)).then(closedPipe)
      const {done} = begin(box, server, ['--concurrency', String(concurrency)], {reader, stdin: rows(50)})
      await until(() => leave)
      await stalled(server)
      assert.equal(server.calls.length, most)
      leave()
      assert.equal(namedLines(await done).length, most)
    })

  for (const [what, fault, message] of [
    ['reader that leaves', closedPipe, /closed the pipe/],
    ['full disk', () => Promise.reject(new Error('ENOSPC: no space left on device, write')), /no space left/],
  ])
    inProcess(`a ${what} fails it, and each call has its line or is named`, async (box) => {
      const server = box.memory(doing(({n}) => sleep(n % 3, 'done')))
      let writes = 0
      // The writes after the failed one would succeed.
      const reader = () => ++writes === 3 && fault()
      const run = await begin(box, server, ['--concurrency', '4'], {reader, stdin: rows(2000)}).done
      const sent = server.calls.map(({params}) => params.arguments.n)
      assert.deepEqual([...outcomes(run).map(({line}) => line), ...namedLines(run)], sent)
      assert.ok(run.status === 1 && sent.length < 2000)
      assert.match(run.stderr, message)
      assert.match(run.stderr, new RegExp(`The last line sent was ${sent.length}\\.`))
    })

  inProcess('after a signal, a reader that catches up gets every line', async (box) => {
    const server = box.memory(doing(({n}) => (n < 4 ? 'done' : never())))
    let resume
    const resumed = new Promise((resolve) => (resume = resolve))
    const {done, interrupts, output} = begin(box, server, [], {reader: () => resumed, stdin: rows(9)})
    await until(() => server.calls.length === 4)
    interrupts.raise('SIGTERM')
    await until(() => output().stderr.includes('Waiting for the reader to take lines 1 to 4.'))
    resume()
    const run = await done
    assert.deepEqual(
      [run.status, summary(run), namedLines(run)],
      [143, ['1 done', '2 done', '3 done', '4 TERMINATED'], []],
    )
    assert.match(run.stderr, /go on with the input after line 4\./)
  })

  inProcess('after a signal, a stalled reader is given up, and only lines that went out are named', async (box) => {
    const server = box.memory(returning(said('done')))
    const {done, interrupts} = begin(box, server, [], {reader: never, stdin: jsonl({}, {}, 'bad', {}, 'bad')})
    await until(() => server.calls.length === 3)
    interrupts.raise('SIGINT')
    failed(await done, /last line sent was 4\.\n.* for lines 1 to 2, 4, which/, 130)
  })
})

bothWays('batch through the executable', (scenario) => {
  scenario('answers a line before the next is written, and --fail-fast does not wait for more', async (box) => {
    const server = await box.puppet({tools: [tool]})
    const {child, done, output} = box.start(['batch', '-s', server.target, '--tool', 't', '--fail-fast'], {stdin: null})
    child.stdin.write(jsonl({n: 1}))
    await until(() => output().stdout.includes('n=1'))
    child.stdin.write(jsonl({n: 2, then: 'fail'}, {n: 3}))
    const run = await done
    assert.deepEqual([run.status, summary(run), server.calls.length], [1, ['1 n=1', '2 n=2'], 2])
  })

  scenario('Ctrl-C cancels what runs, reports it, and sends no more', async (box) => {
    const server = await box.puppet({tools: [tool]})
    const {child, done} = box.start(['batch', '-s', server.target, '--tool', 't'], {
      stdin: jsonl({n: 1}, {n: 2, then: 'hang'}, {n: 3}),
    })
    await until(() => server.calls.length === 2)
    child.kill('SIGINT')
    const run = await done
    assert.deepEqual([run.status, summary(run), server.calls.length], [130, ['1 n=1', '2 INTERRUPTED'], 2])
  })

  scenario.always('SIGTERM behind a slow reader loses no line', async (box) => {
    const server = await box.puppet(doing(() => 'x'.repeat(50_000)))
    const {child, done, output} = box.start(['batch', '-s', server.target, '--tool', 't'], {stdin: rows(500)})
    child.stdout.pause()
    await until(() => server.calls.length >= 32)
    await stalled(server)
    child.kill('SIGTERM')
    await until(() => output().stderr.includes('Waiting for the reader'))
    child.stdout.resume()
    const run = await done
    assert.deepEqual([run.status, outcomes(run).length], [143, server.calls.length])
  })

  scenario('fails when the reader has left, and names the last line sent', async (box) => {
    const server = await box.puppet({tools: [tool]})
    const {child, done} = box.start(['batch', '-s', server.target, '--tool', 't'], {
      stdin: jsonl({n: 1, wait: 10}).repeat(2000),
    })
    child.stdout.once('data', () => child.stdout.destroy())
    const {status, stderr} = await done
    assert.deepEqual([status, Number(/last line sent was (\d+)/.exec(stderr)[1])], [1, server.calls.length])
    assert.ok(server.calls.length < 1000)
  })

  scenario('shows progress on a terminal', async function (box) {
    needs(this, 'script')
    const file = box.write('in.jsonl', jsonl({n: 1}, {n: 2, wait: 400}))
    const terminal = box.terminal(['batch', file, '--tool', 't', '-s', (await box.puppet({tools: [tool]})).target])
    await terminal.sees(/1 done, 0 failed[^]*n=2/)
    assert.equal(await terminal.exited(), 0)
  })
})
