import assert from 'node:assert/strict'

import {needs} from '../support/processes.js'
import {failed, ok} from '../support/sandbox.js'
import {bothWays} from '../support/both-ways.js'

const properties = {
  count: {description: 'How many', type: 'integer'},
  zip: {type: 'string'},
  unit: {default: 'kg', enum: ['kg', 'lb']},
}
const form = {tools: [{inputSchema: {properties, required: ['count', 'zip']}, name: 't'}]}

bothWays('asking for arguments', (scenario) => {
  scenario.always(
    'on a terminal: shows each property, types the answers and skips an optional one',
    async function (box) {
      needs(this, 'script')
      const terminal = box.terminal(['call', 't', '-s', (await box.puppet(form)).target])
      await terminal.answers(/How many\ncount \(integer; required\): /, '08')
      await terminal.answers(/zip \(string; required\): /, '0x7\x7f\x7f07')
      await terminal.answers(/unit \(string; optional; one of: kg, lb; default: kg\): /, '')
      assert.equal(await terminal.exited(), 0)
      assert.match(terminal.text, /\{"count":8,"zip":"007"\}\n$/)
      assert.ok(terminal.raw.includes('\x1b[31mrequired'))
    },
  )

  scenario('on a terminal: NO_COLOR, and an empty required answer aborts', async function (box) {
    needs(this, 'script')
    const server = await box.puppet(form)
    const terminal = box.terminal(['call', 't', '-s', server.target], {env: {NO_COLOR: '1'}})
    await terminal.answers(/count .*: /, '')
    assert.equal(await terminal.exited(), 1)
    assert.match(terminal.text, /missing required arguments: count, zip/)
    assert.ok(!terminal.raw.includes('\x1b[31m'))
    assert.deepEqual(server.calls, [])
  })

  scenario.always('on a terminal: Ctrl-C at a prompt exits 130', async function (box) {
    needs(this, 'script')
    const terminal = box.terminal(['call', 'add_numbers', '-s', 'demo'])
    await terminal.sees(/a \(number; required\): /)
    terminal.type('\x03')
    assert.equal(await terminal.exited(), 130)
  })

  scenario.always('from a pipe: takes answers, and waits for one no longer than the timeout', async (box) => {
    const server = await box.puppet(form)
    ok(await box.call(server, [], {stdin: '3\n007\nlb\n'}), '{"count":3,"zip":"007","unit":"lb"}\n')
    failed(await box.call(server, ['-t', '2'], {stdin: null}), /within 2 s[^]*--no-input/)
  })

  scenario.always(
    'piped JSON stops a call that would go out without it, and silence is not waited for',
    async (box) => {
      const server = await box.puppet({tools: [{inputSchema: {properties}, name: 't'}]})
      failed(await box.call(server, [], {stdin: '{"count": 1}'}), /--no-input[^]*--input -/, 2)
      assert.deepEqual(server.calls, [])
      assert.match(ok(await box.call(server, [], {stdin: null}), '{}\n').stderr, /open and silent/)
    },
  )

  scenario.always('a folder on stdin is refused, whether or not there is anything to ask', async (box) => {
    for (const script of [form, {tools: [{inputSchema: {properties}, name: 't'}]}]) {
      const words = [process.execPath, box.executable, 'call', 't', '-s', (await box.puppet(script)).target]
      failed(await box.launch('sh', ['-c', '"$@" < .', 'sh', ...words]).done, /Cannot read stdin/, 2)
    }
  })
})
