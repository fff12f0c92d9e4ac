import assert from 'node:assert/strict'

import {bothWays} from '../support/both-ways.js'
import {needs, until} from '../support/processes.js'
import {failed, ok} from '../support/sandbox.js'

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
    peer.record({running: (globalThis.running = (globalThis.running ?? 0) + 1)})
    await peer.sleep(wait)
    globalThis.running--
    if (then === 'cut') return peer.cut()
    return {content: [{text: `n=${n}`, type: 'text'}], isError: then === 'fail'}
  },
}

bothWays('batch', (scenario) => {
  const batch = (box, {target}, args, options) => box.run(['batch', '-s', target, ...args], options)

  scenario('waits for as long as the server asks, or past the timeout sends no more', async (box) => {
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

  scenario('keeps the results of the lines that a question leaves in doubt', async (box) => {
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

  scenario('answers every line in order, with call’s checks, whatever fails', async (box) => {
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

  scenario('runs as many side by side as it is told', async (box) => {
    for (const [flags, most] of [
      [[], 1],
      [['--concurrency', '3'], 3],
    ]) {
      const server = await box.puppet({tools: [tool]})
      ok(
        await batch(box, server, ['--tool', 't', ...flags], {
          stdin: jsonl(...Array.from({length: 6}, (_, n) => ({n, wait: 150}))),
        }),
      )
      assert.equal(Math.max(...server.journal.map(({running = 0}) => running)), most)
    }
  })

  scenario('keeps the digits of large integers, in ids too', async (box) => {
    const server = await box.puppet({tools: [tool]})
    ok(
      await batch(box, server, [], {
        stdin: '{"id":12345678901234567891,"tool":"t","arguments":{"n":9007199254740993}}',
      }),
      /"id":12345678901234567891,/,
    )
    assert.match(server.calls[0].text, /"n":9007199254740993/)
  })

  scenario('reads a file as people save it, and a line of bad bytes spoils only itself', async (box) => {
    const server = await box.puppet({tools: [tool]})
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

  scenario('answers a line before the next is written, and --fail-fast does not wait for more', async (box) => {
    const server = await box.puppet({tools: [tool]})
    const {child, done, output} = box.start(['batch', '-s', server.target, '--tool', 't', '--fail-fast'], {stdin: null})
    child.stdin.write(jsonl({n: 1}))
    await until(() => output().stdout.includes('n=1'))
    child.stdin.write(jsonl({n: 2, then: 'fail'}, {n: 3}))
    const run = await done
    assert.deepEqual([run.status, summary(run), server.calls.length], [1, ['1 n=1', '2 n=2'], 2])
  })

  for (const transport of ['stdio', 'sse'])
    scenario(`tells calls that may have run from lines never sent (${transport})`, async (box) => {
      const server = await box.puppet({tools: [tool]}, transport)
      const run = await batch(box, server, ['--tool', 't'], {stdin: jsonl({n: 1}, {n: 2, then: 'cut'}, {n: 3}, {n: 4})})
      assert.deepEqual(
        outcomes(run).map(({error, ok}) => ok || (error.mayHaveRun ? 'maybe' : error.code)),
        [true, 'maybe', 'NOT_SENT', 'NOT_SENT'],
      )
      assert.deepEqual([run.status, server.calls.length], [1, 2])
    })

  scenario('Ctrl-C cancels what runs, reports it, and sends no more', async (box) => {
    const server = await box.puppet({tools: [tool]})
    const {child, done} = box.start(['batch', '-s', server.target, '--tool', 't'], {
      stdin: jsonl({n: 1}, {n: 2, wait: 1500}, {n: 3}),
    })
    await until(() => server.calls.length === 2)
    child.kill('SIGINT')
    const run = await done
    assert.deepEqual([run.status, summary(run), server.calls.length], [130, ['1 n=1', '2 INTERRUPTED'], 2])
  })

  scenario('stops calling when the reader has left', async (box) => {
    const server = await box.puppet({tools: [tool]})
    const {child, done} = box.start(['batch', '-s', server.target, '--tool', 't'], {
      stdin: jsonl({n: 1, wait: 10}).repeat(2000),
    })
    child.stdout.once('data', () => child.stdout.destroy())
    assert.equal((await done).stderr, '')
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
