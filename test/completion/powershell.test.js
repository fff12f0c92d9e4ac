import assert from 'node:assert/strict'
import {readdirSync} from 'node:fs'

import {needs} from '../support/processes.js'
import {ok, scenario} from '../support/sandbox.js'
import {HOSTILE, withEchoingMcpcli} from '../support/shells.js'

// Takes the first completion at each tab character, as the Tab key does, and then runs the line.
const DRIVER = `mcpcli autocomplete powershell | Out-String | Invoke-Expression
foreach ($keys in Get-Content -Raw $args[0] | ConvertFrom-Json) {
  $line, $pieces = "mcpcli $($keys.left)".Split("\`t")
  foreach ($piece in $pieces) {
    try { $found = TabExpansion2 ($line + $keys.right) $line.Length } catch { $found = $null }
    if ($found.CompletionMatches) { $line = $line.Substring(0, $found.ReplacementIndex) + $found.CompletionMatches[0].CompletionText }
    $line += $piece
  }
  Invoke-Expression ($line + $keys.right)
}`

describe('Tab in PowerShell', () => {
  scenario('completes a line, and never evaluates what a server says', async function (box) {
    const pwsh = needs(this, 'pwsh')
    const names = [...HOSTILE, 'k’; touch ran; ’', '1kb', '@args', 'm,n', '#x']
    const properties = {'k$(touch ran) ’': {}, pick: {enum: ['$(touch ran)']}}
    const tools = names.map((name) => ({description: '$(touch ran)\n\\', inputSchema: {properties}, name}))
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {odd: (await box.puppet({tools})).entry}})
    box.write('~/some dir/a $file.txt', '')
    for (const server of ['odd', 'demo']) ok(await box.run(['list', '-s', server]))

    const cases = [
      ['cal\t --serv\t de\t get_m\t un\tf\t', ['call', '--server', 'demo', 'get_mock_weather', 'unit=fahrenheit']],
      ['describe get_m\t', ['describe', 'get_mock_weather', '-s', 'demo'], ' -s demo'],
      ['call --validate=fu\t', ['call', '--validate=full']],
      ['call --timeout \t', ['call', '--timeout']],
      ['call --input $HOME/so\ta\t', ['call', '--input', `${box.home}/some dir/a $file.txt`]],
      ['call a\t k\t1 pick=\t', ['call', HOSTILE[0], 'k$(touch ran) ’=1', 'pick=$(touch ran)']],
      ...names.map((name) => [`call '${name[0]}\t`, ['call', name]]),
    ]
    const keys = box.write(
      '~/keys.json',
      cases.map(([left, , right = '']) => ({left, right})),
    )
    const env = {...withEchoingMcpcli(box), POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off'}
    const run = await box.launch(pwsh, ['-NoProfile', '-File', box.write('~/driver.ps1', DRIVER), keys], {env}).done
    const passed = [...ok(run).stdout.matchAll(/got:<(.*)>:done/g)].map(([, words]) => words.split('><'))
    assert.deepEqual([passed, run.stderr], [cases.map(([, words]) => words), ''])
    assert.deepEqual(readdirSync(box.cwd), [])
  })
})
