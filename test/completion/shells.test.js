import assert from 'node:assert/strict'
import {readdirSync} from 'node:fs'

import {IS_FULL} from '../support/full.js'
import {ok, scenario} from '../support/sandbox.js'
import {HOSTILE, openShell, SHELLS} from '../support/shells.js'

const LEFT = '\x02'

for (const name of SHELLS)
  describe(`Tab in ${name}`, () => {
    scenario('completes commands, flags, tools, keys, values, URIs and prompts', async function (box) {
      const {enter} = await openShell(this, box, name)
      for (const words of [['list'], ['resources', 'list'], ['prompts', 'list']])
        ok(await box.run([...words, '-s', 'demo']))
      const cases = {
        'call -s demo get_mock_w\tloc\tParis': 'call -s demo get_mock_weather location=Paris',
        'cal\t--serv\tde\tget_m\tun\tf\tloc\tx': 'call --server demo get_mock_weather unit=fahrenheit location=x',
        'call --server=de\t--validate=fu\tadd\ta=1 \t2': 'call --server=demo --validate=full add_numbers a=1 b=2',
        [`describe get_m -s demo${LEFT.repeat(8)}\t`]: 'describe get_mock_weather -s demo',
        'resou\trea\t-s demo demo://c\t': 'resources read -s demo demo://cities.csv',
        'resources read -s demo \t': 'resources read -s demo demo://cities.csv',
        'prompts get -s demo pl\tci\tRome': 'prompts get -s demo plan_trip city=Rome',
        'call -s demo get_mock_weather "unit=c\t': 'call -s demo get_mock_weather unit=celsius',
      }
      for (const [keys, line] of Object.entries(cases)) assert.deepEqual(await enter(keys), line.split(' '))
    })

    if (name === 'fish')
      scenario('still steps through the list, and leaves a Tab of the user’s alone', async function (box) {
        const {enter, terminal} = await openShell(this, box, name)
        assert.deepEqual(await enter('call --validate \t\t\t\r'), ['call', '--validate', 'full'])
        terminal.type('bind \\t repaint; mcpcli autocomplete fish | source; bind --user \\t | string upper\r')
        await terminal.sees(/BIND .* REPAINT/)
      })

    scenario('completes paths', async function (box) {
      const {enter} = await openShell(this, box, name)
      box.write('some dir/a $file.txt', '')
      box.write('~/servers.json', {mcpServers: {mine: {command: 'true'}}})
      assert.equal((await enter('call -s demo fail message@=so\ta\t')).at(-1), 'message@=some dir/a $file.txt')
      assert.equal((await enter('call --input=so\ta\t')).at(-1), '--input=some dir/a $file.txt')
      assert.deepEqual(await enter('list -c ~/serv\t-s mi\t'), ['list', '-c', `${box.home}/servers.json`, '-s', 'mine'])
    })

    if (IS_FULL)
      scenario('quotes what is special only at the start of a word or a value', async function (box) {
        const {enter} = await openShell(this, box, name)
        for (const word of ['~root', '=ls', '#x', '%self', "'x"]) {
          const server = await box.puppet({tools: [{inputSchema: {properties: {k: {enum: [word]}}}, name: word}]})
          box.write('~/.config/mcp-cli/config.json', {mcpServers: {odd: server.entry}})
          ok(await box.run(['list']))
          if (name === 'fish' && word === '~root') {
            assert.deepEqual(await enter('call \t'), ['call'])
            continue
          }
          assert.deepEqual(await enter('call \tk=\t'), ['call', word, `k=${word}`])
          assert.deepEqual(await enter("call '\t"), ['call', word])
        }
      })

    scenario('never evaluates what a server says', async function (box) {
      const {enter, terminal} = await openShell(this, box, name)
      const description = '$(touch ran) `touch ran`\n\x1b]0;title\x07'
      const properties = {'k$(touch ran)': {description}, pick: {enum: ['plain', "'$(touch ran)"]}}
      const names = [...HOSTILE, 'n\ntouch ran\n', '--server=touch ran']
      const server = await box.puppet({tools: names.map((name) => ({description, inputSchema: {properties}, name}))})
      box.write('~/.config/mcp-cli/config.json', {mcpServers: {odd: server.entry}})
      ok(await box.run(['list']))

      for (const word of HOSTILE) assert.deepEqual(await enter(`call ${word[0]}\t`), ['call', word])
      for (const quote of IS_FULL ? `'"` : '')
        for (const word of HOSTILE) assert.deepEqual(await enter(`call ${quote}${word[0]}\t`), ['call', word])
      assert.deepEqual(await enter('call a\tk\t1'), ['call', HOSTILE[0], 'k$(touch ran)=1'])
      assert.deepEqual(await enter("call e\tpick=\\'\t"), ['call', HOSTILE[4], "pick='$(touch ran)"])

      terminal.type(`mcpcli call \t${name === 'bash' ? '\t' : ''}`)
      await terminal.sees(name === 'bash' ? /two\\ \\ words/ : /two {2}words.*\$\(touch ran\) `touch/)
      assert.doesNotMatch(terminal.text, /--server/)
      assert.ok(!terminal.raw.includes('\x1b]0;title'))
      assert.deepEqual(readdirSync(box.cwd), [])
    })
  })
