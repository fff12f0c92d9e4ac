import assert from 'node:assert/strict'
import {readFileSync, statSync} from 'node:fs'
import {join} from 'node:path'

import {bothWays} from '../support/both-ways.js'
import {isRunning, needs, until} from '../support/processes.js'
import {failed, ok} from '../support/sandbox.js'

const PROMPT = /puppet> /
const script = {
  capabilities: {tools: {listChanged: true}},
  on: {
    'tools/list': () => ({
      tools: [
        {
          inputSchema: {
            properties: {unit: {enum: ['light years', 'metres']}, zip: {type: 'string'}},
            required: ['zip'],
            type: 'object',
          },
          name: 'locate',
        },
        ...['count', 'crash', 'grow', 'hang', 'list', ...(globalThis.isGrown ? ['novelty'] : [])].map((name) => ({
          inputSchema: {type: 'object'},
          name,
        })),
      ],
    }),
  },
  tools: [
    {name: 'count', run: () => `count=${(globalThis.count = (globalThis.count ?? 0) + 1)}`},
    {name: 'crash', run: (_, peer) => peer.cut()},
    {
      name: 'grow',
      run: (_, peer) => ((globalThis.isGrown = true), peer.notify('notifications/tools/list_changed'), 'grown'),
    },
    {name: 'hang', run: (_, peer) => peer.hang()},
    {name: 'list', run: () => 'the tool named list'},
  ],
}

bothWays('shell', (scenario, isKept) => {
  const open = async (test, box) => {
    needs(test, 'script')
    const server = await box.puppet(script)
    return {server, terminal: box.terminal(['shell', '-s', server.target])}
  }

  scenario('calls, asks, completes and sees a new tool at once', async function (box) {
    const {server, terminal} = await open(this, box)
    await terminal.sees(PROMPT)
    for (const [keys, shown] of [
      ['lo\t', /cate /],
      ['z\t', /ip=/],
      ['007 u\t', /nit=/],
      ['l\t', /ight\\ years /],
    ]) {
      terminal.type(keys)
      await terminal.sees(shown)
    }
    terminal.type('\r')
    await terminal.sees(/\{"zip":"007","unit":"light years"\}/)
    await terminal.answers(PROMPT, 'locate')
    await terminal.answers(/unit \(.*\): /, '')
    await terminal.answers(/zip \(.*\): /, '1')
    await terminal.sees(/\{"zip":"1"\}/)
    await terminal.answers(PROMPT, 'grow')
    await terminal.sees(/grown[^]*puppet> /)
    terminal.type('nov\t')
    await terminal.sees(/elty /)
    terminal.type('\x15\x04')
    assert.equal(await terminal.exited(), 0)
    assert.equal(server.pids.length, 1)
    assert.equal(isRunning(server.pids[0]), isKept)
  })

  scenario('Ctrl-C cancels the call or drops the line, and keeps the shell', async function (box) {
    const {server, terminal} = await open(this, box)
    await terminal.answers(PROMPT, 'count')
    await terminal.answers(PROMPT, 'hang')
    await until(() => server.calls.length === 2)
    terminal.type('\x03')
    await terminal.sees(/Interrupted[^]*puppet> /)
    terminal.type('half a line\x03')
    await terminal.answers(/\n.*puppet> /, 'count')
    await terminal.sees(/count=2/)
    await terminal.answers(PROMPT, 'exit')
    assert.equal(await terminal.exited(), 0)
    assert.equal(server.received('notifications/cancelled').length, 1)
  })

  scenario('restart starts the server again, also after a crash, and the history lasts', async function (box) {
    const {server, terminal} = await open(this, box)
    await terminal.answers(PROMPT, 'count')
    await terminal.answers(PROMPT, 'restart')
    await terminal.answers(PROMPT, '\x1b[A\x1b[A')
    await terminal.sees(/count=1/)
    await terminal.answers(PROMPT, 'locate zip=1 password=hunter2')
    await terminal.answers(PROMPT, ' crash')
    await terminal.answers(/status 7[^]*Type restart[^]*puppet> /, 'restart')
    await terminal.answers(PROMPT, 'count')
    await terminal.answers(/count=1[^]*puppet> /, '\x04')
    await terminal.exited()
    assert.equal(server.pids.length, 3)

    const history = join(box.home, '.local/state/mcpcli/history')
    assert.deepEqual([readFileSync(history, 'utf8'), statSync(history).mode & 0o777], ['restart\ncount\n', 0o600])
    const again = box.terminal(['shell', '-s', server.target])
    await again.answers(PROMPT, '\x1b[A')
    await again.sees(/count=\d/)
  })

  scenario('runs piped lines up to the first failure, or all with --keep-going', async (box) => {
    const {target} = await box.puppet(script)
    const shell = (stdin, ...flags) => box.run(['shell', '-s', target, ...flags], {stdin})
    ok(
      await shell('\uFEFF# it’s a comment\r\n\r\ncall list\r\nlist loc\nlocate "zip=a b" --raw\nexit\ncrash\n'),
      'the tool named list\nlocate(zip, unit?)\n{"zip":"a b"}',
    )
    assert.doesNotMatch(failed(await shell('locate\nnope\ncall list'), /zip[^]*Stopped at line 1/).stderr, /nope/)
    const run = await shell('locate\nnope\ncall list', '--keep-going')
    assert.deepEqual([run.status, run.stdout], [1, 'the tool named list\n'])
    assert.match(run.stderr, /missing required argument: zip[^]*no tool "nope"/)
    failed(await shell('hang', '-t', '1.5'), /Timed out after 1.5 s/)
    failed(
      await shell('count -s demo\nlocate zip@=-\nlocate "x\nresources\n', '--keep-going'),
      /one server[^]*stdin[^]*quotes[^]*not a command/,
    )
  })

  scenario.always('refuses a folder on stdin, and text that is not UTF-8', async (box) => {
    const server = await box.puppet(script)
    const line = 'exec node "$0" shell -s "$1" <.'
    failed(
      await box.launch('sh', ['-c', line, box.executable, server.target]).done,
      /Cannot read stdin: .*directory/,
      2,
    )
    const stdin = Buffer.from('locate zip=Zürich\n', 'latin1')
    failed(await box.run(['shell', '-s', server.target], {stdin}), /stdin is not UTF-8/, 2)
    assert.deepEqual(server.calls, [])
  })

  scenario('--strict fails the line after a banner, and one whose result is off the specification', async (box) => {
    const {target} = await box.puppet({
      tools: [
        {name: 'good', run: () => 'good'},
        {name: 'off', run: () => ({content: [{type: 'text'}]})},
      ],
    })
    const noisy = target.replace(' ', ' --import \'data:text/javascript,console.log("Starting")\' ')
    const run = await box.run(['shell', '--strict', '--keep-going', '-s', noisy], {stdin: 'list\ngood\noff\n'})
    assert.match(
      run.stderr,
      /^Error: .*noise.*Starting\n.*\nError: The result of off is off the specification.*\n.*\n$/,
    )
    assert.equal(run.status, 1)
  })

  if (isKept)
    scenario.always('carries on when restart is refused for the sake of another caller', async (box) => {
      const server = await box.puppet(script)
      box.start(['call', 'hang', '-s', server.target])
      await until(() => server.calls.length === 1)
      const run = await box.run(['shell', '--keep-going', '-s', server.target], {stdin: 'count\nrestart\ncount\n'})
      assert.match(run.stderr, /left running, because another command is using it/)
      assert.deepEqual([run.status, run.stdout, server.pids.length], [1, 'count=1\ncount=2\n', 1])
    })

  scenario('reads an answer from a pipe once, and gives it after a cancelled call too', async (box) => {
    const run = async (_, peer) => {
      const form = {message: 'Who?', requestedSchema: {properties: {name: {type: 'string'}}}}
      return (await peer.ask('elicitation/create', form)).content.name
    }
    const {target} = await box.puppet({
      tools: [
        {name: 'ask', run},
        {name: 'hang', run: (_, peer) => peer.hang()},
      ],
    })
    box.write('lines', 'ask\nhang -t 0.2\nask\n')
    const line = 'printf Ada | node "$0" shell --keep-going --answer name@=/dev/fd/3 -s "$1" 3<&0 <lines'
    assert.equal((await box.launch('sh', ['-c', line, box.executable, target]).done).stdout, 'Ada\nAda\n')
  })

  scenario('reaches resources, prompts, info, request and help', async (box) => {
    const stdin =
      'resources read demo://cities.csv\nprompts get plan_trip city=Rome\ninfo\nrequest tools/list\nadd_numbers --help\nhelp\n'
    ok(
      await box.run(['shell', '-s', 'demo'], {stdin}),
      /London[^]*in Rome[^]*mcpcli-demo[^]*"inputSchema"[^]*The first number[^]*restart/,
    )
  })
})
