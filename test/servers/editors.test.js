import assert from 'node:assert/strict'
import {join} from 'node:path'

import {stringify as toToml} from 'smol-toml'

import {mirror, reflect} from '../support/mirror.js'
import {needs} from '../support/processes.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

const APP = process.platform === 'darwin' ? '~/Library/Application Support' : '~/.config'
const FILES = {
  'claude-code': '~/.claude.json',
  'claude-desktop': `${APP}/Claude/claude_desktop_config.json`,
  codex: '~/.codex/config.toml',
  copilot: '~/.copilot/mcp-config.json',
  cursor: '~/.cursor/mcp.json',
  gemini: '~/.gemini/settings.json',
  vscode: `${APP}/Code/User/mcp.json`,
  windsurf: '~/.codeium/windsurf/mcp_config.json',
}

function write(box, editor, servers, {path = FILES[editor], ...more} = {}) {
  if (editor === 'codex') return box.write(path, toToml({mcp_servers: servers}))
  return box.write(path, {[editor === 'vscode' ? 'servers' : 'mcpServers']: servers, ...more})
}

describe('editors’ files', () => {
  scenario('each has its own syntax for variables, found or named with --config', async (box) => {
    const {entry} = await mirror(box)
    box.write('~/token', 'from a file\n')
    const workspace = ['${env:A}', '${A}', '${workspaceFolder}${/}x', '${workspaceFolderBasename}', '${userHome}']
    const cases = {
      'claude-code': [
        ['${A}', '${B:-b}', '$A'],
        ['a', 'b', '$A'],
      ],
      'claude-desktop': [
        ['${A}', '${env:A}'],
        ['${A}', '${env:A}'],
      ],
      codex: [
        ['${A}', '$A'],
        ['${A}', '$A'],
      ],
      copilot: [
        ['$A', '${B:-b}'],
        ['a', 'b'],
      ],
      cursor: [workspace, ['a', '${A}', `${box.cwd}/x`, 'work', box.home]],
      gemini: [
        ['$A/x', '${A}', '${B:-b}'],
        ['a/x', 'a', 'b'],
      ],
      vscode: [workspace, ['a', '${A}', `${box.cwd}/x`, 'work', box.home]],
      windsurf: [
        ['${env:A}', '${file:~/token}'],
        ['a', 'from a file'],
      ],
    }
    for (const [editor, [args, expected]] of Object.entries(cases)) {
      const path = write(box, editor, {[editor]: entry({args})})
      for (const flags of [
        ['-s', editor],
        ['-c', path],
      ])
        assert.deepEqual([editor, (await reflect(box, flags, {env: {A: 'a'}})).args], [editor, expected])
    }
  })

  scenario('the variables that move them are honoured', async (box) => {
    const server = {command: 'x'}
    write(box, 'claude-code', {a: server}, {path: 'x/.claude.json'})
    write(box, 'copilot', {b: server}, {path: 'x/mcp-config.json'})
    write(box, 'codex', {c: server}, {path: 'x/config.toml'})
    write(box, 'gemini', {d: server}, {path: 'x/.gemini/settings.json'})
    write(box, 'windsurf', {e: server}, {path: 'x/devin/mcp_config.json'})
    const names = ['CLAUDE_CONFIG_DIR', 'COPILOT_HOME', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'XDG_CONFIG_HOME']
    const env = Object.fromEntries(names.map((name) => [name, join(box.cwd, 'x')]))
    const sources = json(await box.run(['servers', '--json'], {env})).map(({source}) => source)
    assert.deepEqual(sources, ['claude-code', 'copilot', 'codex', 'gemini', 'windsurf'])
  })

  scenario('--config takes each format under any name, with mcpcli’s own variables', async (box) => {
    const server = {a: (await mirror(box)).entry({args: ['${A}']})}
    for (const [editor, path] of Object.entries({codex: 'my.toml', vscode: 'my.json'}))
      assert.deepEqual((await reflect(box, ['-c', write(box, editor, server, {path})], {env: {A: 'a'}})).args, ['a'])
  })

  scenario('a TOML file as people save it reads like a clean one', async (box) => {
    const text = `\uFEFF# café\n\n${toToml({mcp_servers: {a: (await mirror(box)).entry()}})}\nenv = {N = 9007199254740993}\n`
    for (const end of ['\r\n', '\r']) {
      box.write(FILES.codex, text.replaceAll('\n', end))
      assert.equal((await reflect(box, ['-s', 'a'])).env.N, '9007199254740993')
    }
  })

  scenario('a variable that only the editor’s window can fill is an error', async (box) => {
    const {entry} = await mirror(box)
    write(box, 'vscode', {open: entry({env: {MARK: '${fileDirname}'}}), root: entry({env: {MARK: '${workspaceRoot}'}})})
    failed(await box.run(['list', '-s', 'open']), /placeholder \$\{fileDirname\}/)
    assert.equal((await reflect(box, ['-s', 'root'])).env.MARK, box.cwd)
  })

  scenario('remote servers get their headers, and never a placeholder', async (box) => {
    const server = await box.puppet({}, 'http')
    const {target: url} = server
    const cases = {
      'claude-code': {headers: {Authorization: 'Bearer ${T}'}, type: 'streamable-http', url},
      codex: {bearer_token_env_var: 'T', env_http_headers: {'X-B': 'T'}, http_headers: {'X-A': 'a'}, url},
      gemini: {headers: {Authorization: 'Bearer $T'}, httpUrl: url},
      windsurf: {headers: {Authorization: 'Bearer ${env:T}'}, serverUrl: url},
    }
    for (const [editor, entry] of Object.entries(cases)) {
      write(box, editor, {[editor]: entry})
      failed(await box.run(['list', '-s', editor]), /variable T, which is not set/)
      ok(await box.run(['list', '-s', editor], {env: {T: editor}}))
      assert.equal(server.httpRequests.at(-1).headers.authorization, `Bearer ${editor}`)
    }
    assert.ok(server.httpRequests.some(({headers}) => headers['x-a'] === 'a' && headers['x-b'] === 'codex'))
    write(box, 'cursor', {cursor: {headers: {Authorization: 'Bearer ${T}'}, url}})
    failed(await box.run(['list', '-s', 'cursor'], {env: {T: 't'}}), /placeholder \$\{T\}/)
    assert.doesNotMatch(JSON.stringify(server.httpRequests), /\$/)
  })

  scenario('a disabled server, and one that asks for what cannot be kept, never start', async (box) => {
    const {entry, puppet} = await mirror(box)
    const projects = {[box.cwd]: {disabledMcpServers: ['a']}}
    write(box, 'claude-code', {a: entry(), helped: {headersHelper: 'x', url: 'http://127.0.0.1:1'}}, {projects})
    write(box, 'codex', {b: entry({enabled: false})})
    write(box, 'gemini', {c: entry(), d: entry()}, {mcp: {allowed: ['c']}})
    write(box, 'gemini', {}, {mcp: {excluded: ['c']}, path: '.gemini/settings.json'})
    write(box, 'windsurf', {a: entry(), e: entry({disabled: true})})
    write(box, 'vscode', {boxed: entry({sandboxEnabled: true})})
    for (const name of 'abcde') failed(await box.run(['list', '-s', name]), /is disabled/)
    failed(await box.run(['list', '-s', 'boxed']), /asks for a sandbox/)
    failed(await box.run(['list', '-s', 'helped']), /headersHelper/)
    assert.deepEqual(puppet.pids, [])
  })

  scenario('tools that a list turns off are neither shown nor called', async (box) => {
    const {entry, puppet} = await mirror(box)
    const cases = {
      codex: {disabled_tools: ['drop'], enabled_tools: ['t', 'drop']},
      copilot: {tools: ['t'], type: 'local'},
      gemini: {excludeTools: ['drop'], includeTools: ['t', 'drop']},
      windsurf: {disabledTools: ['drop', 'hang']},
    }
    for (const [editor, lists] of Object.entries(cases)) {
      write(box, editor, {[editor]: entry(lists)})
      ok(await box.run(['list', '-s', editor]), 't()\n')
      failed(await box.run(['call', 'drop', '-s', editor]), /turns off the tool "drop"/)
    }
    assert.deepEqual(puppet.calls, [])
  })

  scenario('Codex and Gemini limit the environment, and an envFile adds to it', async (box) => {
    const {entry} = await mirror(box)
    write(box, 'codex', {codex: entry({env: {SET: '1'}, env_vars: ['MY_TOKEN']})})
    write(box, 'gemini', {gemini: entry({env: {SET: '$MY_TOKEN'}})})
    write(box, 'vscode', {vscode: entry({env: {OTHER: null, SET: 'entry'}, envFile: '${workspaceFolder}/.env'})})
    const seen = async (name) => {
      const {env} = await reflect(box, ['-s', name], {env: {MY_TOKEN: 't', OTHER: 'o'}})
      return [env.HOME, env.MY_TOKEN, env.OTHER, env.SET]
    }
    assert.deepEqual(await seen('codex'), [box.home, 't', undefined, '1'])
    assert.deepEqual(await seen('gemini'), [box.home, undefined, 'o', 't'])
    failed(await box.run(['list', '-s', 'vscode']), /needs its envFile[^]*no such file/)
    box.write('.env', '\uFEFF# mine\r\nSET=file\r\n  \r\nexport MY_TOKEN="é x" # why\r\n')
    assert.deepEqual(await seen('vscode'), [box.home, 'é x', undefined, 'entry'])
  })

  scenario('a timeout is read in its source’s unit, or ignored', async (box) => {
    const {entry} = await mirror(box)
    const cases = {'claude-code': {timeout: 250}, codex: {tool_timeout_sec: 0.25}, gemini: {timeout: 250}}
    for (const [editor, timeout] of Object.entries(cases)) {
      write(box, editor, {[editor]: entry(timeout)})
      failed(await box.run(['call', 'hang', '-s', editor]), /Timed out after 0.25 s/)
    }
    write(box, 'cursor', {cursor: entry({timeout: 0.001})})
    ok(await box.run(['list', '-s', 'cursor']))
  })

  scenario('VS Code’s inputs are asked for once, on a terminal only', async function (box) {
    needs(this, 'script')
    const server = await box.puppet({start: ({record}) => record({args: process.argv.slice(4)})})
    const args = [...server.entry.args, 'stdio', '${input:key}', '${input:key}', '${input:zone}']
    const inputs = [
      {description: 'API key', id: 'key', password: true, type: 'promptString'},
      {default: 'eu', id: 'zone', options: ['eu', {label: 'America', value: 'us'}], type: 'pickString'},
    ]
    write(box, 'vscode', {a: {...server.entry, args}}, {inputs})
    failed(await box.run(['list', '-s', 'a'], {stdin: 'x\n'}), /needs the input "key"/)
    assert.equal(await box.terminal(['list', '-s', 'a', '--no-input']).exited(), 1)

    const terminal = box.terminal(['list', '-s', 'a'])
    await terminal.answers(/a needs API key: /, 'hunter2')
    await terminal.answers(/a needs zone \(one of: eu, us; default: eu\): /, '')
    assert.equal(await terminal.exited(), 0)
    assert.deepEqual(
      server.journal.flatMap(({args = []}) => args),
      ['hunter2', 'hunter2', 'eu'],
    )
    assert.doesNotMatch(terminal.text, /hunter2/)
  })
})
