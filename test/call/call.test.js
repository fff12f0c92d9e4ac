import assert from 'node:assert/strict'
import {setTimeout as sleep} from 'node:timers/promises'

import {split} from 'shlex'

import {bothWays} from '../support/both-ways.js'
import {needs, until} from '../support/processes.js'
import {failed, json, ok} from '../support/sandbox.js'
import {doing, EVERY_WAY, onEach, returning, STREAMING, taking, text} from '../support/transports.js'
import {closedPipe, inProcess, onAllAtOnce} from './in-process.js'

const string = {type: 'string'}
const base64 = (content) => Buffer.from(content).toString('base64')
const image = {data: base64('png bytes'), mimeType: 'image/png', type: 'image'}
const blob = (uri, mimeType) => ({resource: {blob: base64('abc'), mimeType, uri}, type: 'resource'})

const counting = doing(async (_, peer) => {
  for (let progress = 1; progress <= 40; progress++) {
    peer.progress({message: 'counting', progress, total: 40})
    await peer.sleep(10)
  }
  return 'done'
})

describe('call: arguments', () => {
  onEach(inProcess, EVERY_WAY, 'sends each form of pair, and keeps large integers both ways', async (box, serve) => {
    const run = (_, peer) => peer.rawResult('{"content":[],"structuredContent":{"id":12345678901234567891}}')
    const server = await serve({
      tools: [{inputSchema: {properties: {n: {type: 'integer'}, s: string}}, name: 't', run}],
    })
    box.write('base.json', '{"s": "lost", "b": -9007199254740995}')
    const pairs = ['s=007', 'n=9007199254740993', 'j:=[18446744073709551615]', 'o.k=@x', '__proto__.a=1']
    ok(await box.call(server, [...pairs, '--input', 'base.json']), '{\n  "id": 12345678901234567891\n}\n')
    const sent =
      '{"s":"007","b":-9007199254740995,"n":9007199254740993,"j":[18446744073709551615],"o":{"k":"@x"},"__proto__":{"a":1}}'
    assert.ok(server.calls[0].text.includes(sent), server.calls[0].text)
    ok(await box.call(server, ['--json']), /"id": 12345678901234567891\n/)
  })

  inProcess('refuses bad words and files before a server is started', async (box) => {
    const server = box.memory(taking({}))
    box.write('latin1', Buffer.from([0x63, 0xe9]))
    box.write('list', '[]')
    const REFUSALS = [
      [['stray'], /not a pair/],
      [['a:=nope'], /not JSON/],
      [['a@=latin1'], /not UTF-8 text/],
      [['a@=absent'], /absent: no such file/],
      [['a@=-', '--input', '-'], /only once/],
      [['--input', 'list'], /not hold a JSON object/],
      [['--timeout', 'soon'], /^Error: --timeout: Expected a number of seconds/],
      [['--jsno'], /Did you mean --json/],
    ]
    for (const [words, message] of REFUSALS) failed(await box.call(server, words), message, 2)
    failed(await box.call(server, ['--input', box.write('deep', '['.repeat(100_000))]), /limit of 1000 levels/)
    failed(await box.run(['call', 'a=1', '-s', server.target]), /name is missing/, 2)
    assert.equal(server.connectionCount, 0)
  })

  inProcess('reaches a tool whose name looks like a flag or a pair, by the line that describe gives', async (box) => {
    const names = ['-t', 'a=b']
    const {target} = box.memory({tools: names.map((name) => ({name}))})
    for (const name of names) {
      const {stdout} = ok(await box.run(['describe', '-s', target, '--', name]))
      ok(await box.run(split(/mcpcli (call .*)/.exec(stdout)[1])), '{}\n')
    }
  })

  inProcess('calls nothing when a check fails, or in a dry run', async (box) => {
    const server = box.memory(taking({dryRun: {type: 'boolean'}, n: {type: 'integer'}}, {required: ['n']}))
    failed(await box.call(server, ['dryRun=yes']), /missing required argument: n/)
    failed(await box.call(server, ['n=1', 'dry_run=true']), /Did you mean dryRun/)
    failed(await box.call(server, ['n=x', '--validate', 'full']), /n must be integer/)
    failed(await box.run(['call', 'T', '-s', server.target]), /no tool "T"[^]*Did you mean t\?/)
    assert.deepEqual(json(await box.call(server, ['n=08', 'dryRun=yes', '--dry-run'])), {dryRun: true, n: 8})
    assert.deepEqual(server.calls, [])

    ok(await box.call(server, ['dry_run=1', '--validate', 'off']), '{"dry_run":1}\n')
    assert.match(ok(await box.call(server, ['n=x', 'other=1']), '{"n":"x","other":1}\n').stderr, /not declare other/)
  })
})

describe('call: output', () => {
  inProcess('prints each kind of block', async (box) => {
    const link = {mimeType: 'text/html', name: 'l', size: 7, type: 'resource_link', uri: 'x://l'}
    const content = [
      text('a'),
      text('b\n'),
      text(''),
      image,
      {data: 'AAAA\nAAAA\nAAAA\n', mimeType: 'audio/wav', type: 'audio'},
    ]
    content.push({resource: {text: 'c', uri: 'x://c'}, type: 'resource'}, blob('x://d', 'application/pdf'), link)
    const lines = [
      'a\nb\n',
      '[image: image/png, 9 bytes]',
      '[audio: audio/wav, 9 bytes]',
      'c',
      '[resource: x://d, application/pdf, 3 bytes]',
      '[resource_link: x://l, text/html, 7 bytes]\n',
    ]
    assert.equal(ok(await box.call(box.memory(returning({content}))), lines.join('\n')).stderr, '')
  })

  inProcess('--raw, --structured and --json', async (box) => {
    const result = {content: [text('a'), text('b')], structuredContent: [1]}
    const server = box.memory(returning(result))
    ok(await box.call(server), 'a\nb\n')
    ok(await box.call(server, ['--raw']), 'ab')
    ok(await box.call(server, ['--structured']), '[\n  1\n]\n')
    ok(await box.call(server, ['--structured', '--raw']), '[\n  1\n]')
    assert.deepEqual(json(await box.call(server, ['--json'])), result)
    failed(await box.call(box.memory(doing(() => 'plain')), ['--structured']), /no structuredContent\.\nplain/)
  })

  inProcess('a failure goes to stderr, and with --json to stdout too', async (box) => {
    const result = {content: [text('no such city')], isError: true}
    const server = box.memory(returning(result))
    failed(await box.call(server), /no such city/)
    const run = await box.call(server, ['--json'])
    assert.deepEqual([run.status, JSON.parse(run.stdout)], [1, result])

    for (const [word, code, status] of [
      ['a=1', 'UNKNOWN_TOOL', 1],
      ['stray', 'USAGE', 2],
    ]) {
      const refused = await box.run(['call', 'u', word, '-s', server.target, '--json'])
      const {error} = JSON.parse(refused.stdout)
      assert.deepEqual([refused.status, error.code, Object.keys(error)], [status, code, ['code', 'message', 'hint']])
    }
  })

  inProcess('--structured takes the JSON that is the text of a lone block, and nothing less', async (box) => {
    const call = (...content) => box.call(box.memory(returning({content})), ['--structured'])
    ok(await call(text(' {"id": 12345678901234567891}\n')), '{\n  "id": 12345678901234567891\n}\n')
    assert.deepEqual(json(await call({resource: {text: '[1]', uri: 'x://a'}, type: 'resource'})), [1])
    for (const content of [[text('12')], [text('"a"')], [text('{"a": 1} and more')], [text('[]'), text('[]')], []])
      failed(await call(...content), /no structuredContent/)
  })

  inProcess('a failed --structured shows under a kilobyte, or all of it under -v', async (box) => {
    for (const unit of ['a line\n', '日本', '\0']) {
      const server = box.memory(doing(() => `${unit.repeat(9000)}the end`))
      assert.ok(Buffer.byteLength(failed(await box.call(server, ['--structured']), /-v shows all/).stderr) < 1000)
      failed(await box.call(server, ['--structured', '-v']), /the end/)
    }
  })

  inProcess('a tool’s error ends in a line that describes that tool', async (box) => {
    const server = box.memory(returning({content: [text('no')], isError: true}, {description: 'It refuses.'}))
    const {stderr} = failed(await box.call(server), /^Error: no\n/)
    ok(await box.run(split(/: mcpcli (describe .*)/.exec(stderr)[1])), /It refuses/)
  })

  inProcess('the verdict stays the exit status when the reader has left', async (box) => {
    for (const isError of [true, false]) {
      const run = await box.call(box.memory(returning({content: [], isError})), ['--json'], {reader: closedPipe})
      assert.deepEqual([run.status, run.stderr], [Number(isError), ''])
    }
  })

  inProcess('with --json and no terminal, nothing is asked', async (box) => {
    const server = box.memory(taking({city: string}, {required: ['city']}))
    const run = await box.call(server, ['--json'], {stdin: 'Oslo\n'})
    assert.deepEqual([run.status, JSON.parse(run.stdout).error.code, server.calls], [1, 'MISSING_ARGUMENT', []])
    ok(await box.call(server, [], {stdin: 'Oslo\n'}), '{"city":"Oslo"}\n')
  })

  inProcess('--strict prints the result, and then fails on what is otherwise forgiven', async (box) => {
    const outputSchema = {properties: {n: {type: 'integer'}}, type: 'object'}
    const shaped = (n) => returning({content: [text('hi')], structuredContent: {n}}, {outputSchema})
    const noisy = doing((_, peer) => (peer.emit({detail: 'Starting', kind: 'noise', type: 'forgiven'}), 'hi'))
    assert.equal(ok(await box.call(box.memory(shaped(1)), ['--strict']), 'hi\n').stderr, '')
    for (const [script, reason] of [
      [shaped('one'), /^Error: The result breaks the outputSchema[^\n]*\n[^\n]*\n$/],
      [returning({content: [{data: 'AAAA', type: 'image'}]}), /off the specification/],
      [noisy, /noise on stdout/],
    ]) {
      const server = box.memory(script)
      const [forgiven, run] = [ok(await box.call(server)), await box.call(server, ['--strict'])]
      assert.deepEqual([run.status, run.stdout], [1, forgiven.stdout])
      assert.match(run.stderr, reason)
      assert.equal((await box.call(server, ['--strict'], {reader: closedPipe})).status, 1)
    }
    const failing = box.memory(returning({content: [{text: 7, type: 'text'}], isError: true}))
    failed(await box.call(failing, ['--strict']), /off the specification[^]*Error: 7/)
  })

  onEach(inProcess, EVERY_WAY, 'a JSON-RPC error is shown with its code and data', async (box, serve) => {
    const run = await box.call(await serve(doing((_, peer) => peer.fail(-32000, 'Quota spent', {reset: 60}))))
    assert.doesNotMatch(failed(run, /-32000: Quota spent\n\{"reset":60\}/).stderr, /may have run/)
  })

  onAllAtOnce(STREAMING, 'progress is a few plain lines in a pipe', async (box, serve) => {
    assert.match(ok(await box.call(await serve(counting)), 'done\n').stderr, /^(Progress: \d+\/40 counting\n){1,5}$/)
  })

  inProcess('the server’s stderr and log show under -v, or when the call fails', async (box) => {
    const run = async ({fail}, peer) => {
      console.error(fail ? 'a traceback' : 'working')
      peer.notify('notifications/message', {data: 'a note', level: 'info'})
      await peer.sleep(100)
      return {content: [], isError: Boolean(fail)}
    }
    const server = await box.puppet(doing(run, {start: () => console.error('a banner')}))
    assert.equal(ok(await box.call(server)).stderr, '')
    assert.doesNotMatch(failed(await box.call(server, ['fail=1']), /a traceback/).stderr, /a banner|working/)
    const {stderr} = ok(await box.call(server, ['-v']))
    for (const line of ['[stderr] working\n', '[info] a note\n']) assert.ok(stderr.includes(line), stderr)
    assert.doesNotMatch(stderr, /jsonrpc/)
    assert.match(ok(await box.call(server, ['-vv'])).stderr, /^> .*"tools\/call"[^]*^< .*"result"/m)
  })
})

describe('call: revisions and transports', () => {
  for (const revision of ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'])
    inProcess(`${revision} needs no flag, and one start`, async (box) => {
      for (const transport of ['stdio', 'http', 'sse']) {
        const server = await box.puppet(
          doing(() => 'hello', {revision}),
          transport,
        )
        assert.equal(ok(await box.call(server), 'hello\n').stderr, '')
        assert.deepEqual([server.pids.length, server.calls.length], [1, 1])
      }
    })

  inProcess('--protocol and --transport force a choice', async (box) => {
    const old = await box.puppet({revision: '2025-03-26', ...taking({})})
    ok(await box.call(old, ['--protocol', '2025-03-26']), '{}\n')
    assert.equal(old.received('initialize')[0].params.protocolVersion, '2025-03-26')
    failed(await box.call(old, ['--protocol', '2026-07-28']), /Drop --protocol/)

    const sse = await box.puppet(taking({}), 'sse')
    ok(await box.call(sse, ['--transport', 'sse']), '{}\n')
    assert.equal(sse.httpRequests[0].method, 'GET')
    failed(await box.call(sse, ['--transport', 'http']), /HTTP 405/)
    failed(await box.call(sse, ['--transport', 'stdio']), /is a URL/, 2)
  })

  inProcess('-H goes on every request', async (box) => {
    for (const transport of ['http', 'sse']) {
      const server = await box.puppet(taking({}), transport)
      ok(await box.call(server, ['-H', 'X-Team: a: b', 'n=1']), '{"n":1}\n')
      assert.deepEqual([...new Set(server.httpRequests.map(({headers}) => headers['x-team']))], ['a: b'])
    }
  })

  inProcess('headers from a curl line do not replace those that the protocol needs', async (box) => {
    const server = await box.puppet(taking({}), 'http')
    const headers = ['Accept: application/json, x/y', 'Content-Type: text/plain', 'Content-Length: 1']
    ok(await box.call(server, [...headers.flatMap((header) => ['-H', header]), 'n=1']), '{"n":1}\n')
    const {accept, 'content-type': type} = server.httpRequests.find(({rpc}) => rpc === 'tools/call').headers
    assert.deepEqual([accept, type], ['application/json, x/y, text/event-stream', 'application/json'])
  })

  inProcess('the demo works on stdio and at both of its URLs', async (box) => {
    const demo = box.start(['demo', '--port', '0'])
    const urls = await until(() =>
      demo
        .output()
        .stdout.match(/^(http:\/\/127\.0\.0\.1:\d+\/mcp)\n(.*\/sse)\n/)
        ?.slice(1),
    )
    for (const server of ['demo', ...urls])
      ok(await box.run(['call', 'add_numbers', '-s', server, 'a=10', 'b=5']), '15\n')
    const call = (...words) => box.run(['call', ...words, '-s', urls[0]])
    assert.equal(json(await call('get_mock_weather', 'location=London', '--structured')).location, 'London')
    ok(await call('show_blocks'), /image\/png[^]*audio\/wav[^]*London[^]*resource_link/)
    assert.match(ok(await call('count_slowly', 'seconds=0.2')).stderr, /Progress: 1\/5 counting/)
    failed(await call('fail'), /always fails/)
    failed(await box.start(['demo', '--port', new URL(urls[0]).port]).done, /Cannot listen on port/)
  })

  inProcess('a local server inherits the environment, less ours, with -e on top', async (box) => {
    const server = await box.puppet(doing(() => JSON.stringify(process.env)))
    const env = json(await box.call(server, ['-e', 'B=x=y'], {env: {A: '1', B: '2', MCPCLI_OTHER: '3'}}))
    assert.deepEqual([env.A, env.B, Object.keys(env).filter((name) => name.startsWith('MCPCLI_'))], ['1', 'x=y', []])
  })
})

bothWays('call: through the executable', (scenario) => {
  scenario.always('reads a file or stdin with its line ends, however it was saved', async (box) => {
    const server = await box.puppet(taking({a: string, b: string, c: string, n: {type: 'integer'}}))
    box.write('a', '\uFEFFé\r\n\n')
    box.write('b', Buffer.from('\uFEFFé😀', 'utf16le'))
    box.write('~/n', '42\n')
    const run = await box.call(server, ['a@=a', 'b@=b', 'c@=-', 'n@=~/n'], {stdin: '1\r\n'})
    assert.deepEqual(json(run), {a: 'é\r\n\n', b: 'é😀', c: '1\r\n', n: 42})
    ok(await box.call(server, ['--input', '-', 'n=2'], {stdin: '{"a": "x", "n": 1}'}), '{"a":"x","n":2}\n')
  })

  scenario('progress is a bar on a terminal, cleared before the result', async function (box) {
    needs(this, 'script')
    const terminal = box.terminal(['call', 't', '-s', (await box.puppet(counting)).target, 'a=1'])
    assert.equal(await terminal.exited(), 0)
    assert.match(terminal.text, /[█░]{20} \d+\/40 counting/)
    assert.ok(terminal.raw.endsWith('\r\x1b[Kdone\r\n'), terminal.raw)
  })

  scenario('a result that arrived while the command was suspended is no timeout', async function (box) {
    if (process.platform === 'win32') this.skip()
    const run = async (_, peer) => {
      await new Promise((resolve) => process.once('SIGUSR2', resolve) && peer.record({isWaiting: true}))
      return 'hello'
    }
    const server = await box.puppet(doing(run), 'http')
    const {child, done} = box.start(['call', 't', '-s', server.target, '-t', '1'])
    await until(() => server.journal.some(({isWaiting}) => isWaiting))
    child.kill('SIGSTOP')
    process.kill(server.pids[0], 'SIGUSR2')
    await sleep(1300)
    child.kill('SIGCONT')
    ok(await done, 'hello\n')
  })
})
