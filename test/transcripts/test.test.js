import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {join} from 'node:path'

import {join as commandLine} from 'shlex'

import {isRunning, needs} from '../support/processes.js'
import {failed, ok, ROOT, scenario} from '../support/sandbox.js'

const fixture = (name) => join(ROOT, 'test', 'fixtures', name)
const read = (box, name) => readFileSync(join(box.cwd, name), 'utf8')

/** A transcript of the fixtures passes, and a copy with one wrong value fails at that line. */
async function passesAndFails(box, server, name, [right, wrong], line) {
  const text = readFileSync(fixture(`transcripts/${name}`), 'utf8')
  box.write(name, text)
  box.write(`wrong-${name}`, text.replace(right, wrong))
  const {status, stdout} = await box.run(['test', name, `wrong-${name}`, '-s', commandLine(server), '-t', '50'])
  assert.match(stdout, new RegExp(`^ok +${name}.*\nFAIL wrong-${name}:${line}: [^]*- .*${wrong}.*\n +\\+ .*${right}`))
  assert.equal(status, 1)
}

describe('test', () => {
  scenario('server-everything', (box) => {
    const script = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')
    return passesAndFails(box, [process.execPath, script], 'everything.md', ['15.5', '15.6'], 8)
  })

  scenario(
    'FastMCP',
    function (box) {
      needs(this, 'fastmcp')
      const server = ['fastmcp', 'run', fixture('fastmcp_server.py'), '--no-banner']
      return passesAndFails(box, server, 'fastmcp.txt', ['10.5', '10.0'], 9)
    },
    {FASTMCP_CHECK_FOR_UPDATES: 'off', PYTHONDONTWRITEBYTECODE: '1'},
  )

  scenario(
    'updates and reports each file on a fresh server, under keep-alive too',
    async (box) => {
      const server = await box.puppet({
        tools: [
          {name: 'count', run: () => `${(globalThis.count = (globalThis.count ?? 0) + 1)} ${process.env.API_TOKEN}`},
          {name: 'refuse', run: () => ({content: [{text: 'No.', type: 'text'}], isError: true})},
        ],
      })
      const flags = ['-s', server.target, '-e', 'API_TOKEN=hunter2hunter2']
      ok(await box.run(['call', 'count', ...flags]))
      box.write('a.txt', '$ count\n$ refuse\n! No\n$ nope --json\n...\n    "code": "UNKNOWN_TOOL",\n...\n!\n')
      box.write('b.txt', '$ count\n$ count\n$ restart\n$ count\n')
      const run = await box.run(['test', 'a.txt', 'b.txt', '--update', '--junit', 'out/report.xml', ...flags])
      ok(run, 'ok   a.txt: 3 commands, 1 updated\nok   b.txt: 4 commands, 3 updated\n2 files passed, 0 failed.\n')
      assert.equal(run.stderr, '')
      assert.equal(read(box, 'b.txt'), '$ count\n1 {{}}\n$ count\n2 {{}}\n$ restart\n$ count\n1 {{}}\n')
      assert.match(read(box, 'out/report.xml'), /<testsuites name="mcpcli" tests="7" failures="0"/)
      assert.deepEqual(server.pids.map(isRunning), [true, false, false, false])
      failed(await box.run(['test', 'a.txt', '--junit', 'out/report.xml', '-s', 'nobody']), /No server is named/)
      assert.equal(read(box, 'out/report.xml'), '')
      failed(await box.run(['test', '--junit', 'a.txt', 'b.txt', ...flags]), /a\.txt is not a report/, 2)
    },
    {MCPCLI_KEEP_ALIVE: '60', MCPCLI_MAX_OUTPUT: '4'},
  )

  scenario('what --strict finds is never an expected failure, and needs no tool call', async (box) => {
    const {target} = await box.puppet({
      on: {'resources/read': () => (console.log('reading'), {contents: []})},
      tools: [{name: 'off', run: () => ({content: [{text: 'No.', type: 'text'}, {type: 'image'}], isError: true})}],
    })
    box.write('off.txt', '$ off\n!\n')
    box.write('noise.txt', '$ resources read x://a\n...\n')
    const {status, stdout} = await box.run(['test', 'off.txt', 'noise.txt', 'missing.txt', '-s', target])
    assert.match(stdout, /off.txt:1: .* off the specification[^]*noise.txt:1: .*reading[^]*Cannot read missing.txt/)
    assert.equal(status, 1)
  })
})
