import assert from 'node:assert/strict'
import {join} from 'node:path'

import fc from 'fast-check'

import {readCatalogue} from '../../src/servers/catalogue.ts'
import {parseEnvFile} from '../../src/servers/env-file.ts'
import {mirror} from '../support/mirror.js'
import {needs} from '../support/processes.js'
import {property} from '../support/properties.js'
import {failed, scenario} from '../support/sandbox.js'
import {entryOf, FILES, personWho, refused, resolved, states, trustAll, userOf, write} from './resolving.js'

const url = 'https://api.example/mcp'
const local = (more) => ({command: 'x', ...more})

describe('editors’ files', () => {
  scenario('each has its own syntax for variables, found or named with --config', async (box) => {
    box.write('~/token', 'from a file\n')
    const workspace = {
      '${A}': '${A}',
      '${env:A}': 'a',
      '${userHome}': box.home,
      '${workspaceFolderBasename}': 'work',
      '${workspaceFolder}${/}x': `${box.cwd}/x`,
    }
    const none = {$A: '$A', '${A}': '${A}', '${env:A}': '${env:A}'}
    const cases = {
      amp: none,
      'claude-code': {$A: '$A', '${A}': 'a', '${B:-b}': 'b', '${B}': '${B}'},
      'claude-desktop': none,
      cline: none,
      codex: none,
      copilot: {$A: 'a', '${B:-b}': 'b'},
      cursor: {...workspace, '~/x': '~/x'},
      gemini: {'$A/x': 'a/x', '${A}': 'a', '${B:-b}': 'b', '${B}': '${B}', pa$word: 'pa$word'},
      kiro: {'${A}': 'a'},
      opencode: {'${A}': '${A}', '<{env:B}>': '<>', '{env:A}': 'a', '{file:../../token}': 'from a file'},
      roo: none,
      vscode: {...workspace, '${cwd}': box.cwd, '<${env:B}>': '<>', 'a~': 'a~', '~/x': `${box.home}/x`},
      windsurf: {'${env:A}': 'a', '${file:~/token}': 'from a file'},
      zed: none,
    }
    for (const [editor, table] of Object.entries(cases)) {
      const args = Object.keys(table)
      const config = write(box, editor, {[editor]: editor === 'opencode' ? {command: ['x', ...args]} : local({args})})
      for (const flags of [editor, `${editor}:${editor}`, {config}])
        assert.deepEqual([editor, (await entryOf(box, flags, {env: {A: 'a'}})).args], [editor, Object.values(table)])
    }
  })

  scenario('the variables that move them are honoured', async (box) => {
    const paths = {
      'claude-code': '.claude.json',
      'claude-desktop': 'Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json',
      copilot: 'mcp-config.json',
      codex: 'config.toml',
      gemini: '.gemini/settings.json',
      windsurf: 'devin/mcp_config.json',
      cline: 'settings/cline_mcp_settings.json',
    }
    for (const [editor, path] of Object.entries(paths)) write(box, editor, {[editor]: local()}, {path: `x/${path}`})
    const names =
      'CLAUDE_CONFIG_DIR CLINE_DATA_DIR CODEX_HOME COPILOT_HOME GEMINI_CLI_HOME LOCALAPPDATA XDG_CONFIG_HOME'
    const env = Object.fromEntries(names.split(' ').map((name) => [name, join(box.cwd, 'x')]))
    assert.deepEqual(Object.keys(await states(box, {env})), Object.keys(paths))
  })

  scenario('each project file is found, and needs trust', async (box) => {
    const paths = {
      copilot: '.github/mcp.json',
      windsurf: '.devin/mcp_config.json',
      opencode: 'opencode.jsonc',
      zed: '.zed/settings.json',
      roo: '.roo/mcp.json',
      kiro: '.kiro/settings/mcp.json',
      amp: '.amp/settings.jsonc',
    }
    for (const [editor, path] of Object.entries(paths)) write(box, editor, {[editor]: {url}}, {path})
    assert.deepEqual(
      Object.entries(await states(box)),
      Object.keys(paths).map((editor) => [editor, 'untrusted']),
    )
  })

  scenario('--config takes each format under any name, with mcpcli’s own variables', async (box) => {
    for (const [editor, path] of Object.entries({codex: 'my.toml', vscode: 'my.json'})) {
      const config = write(box, editor, {a: local({args: ['${A}']})}, {path})
      assert.deepEqual((await entryOf(box, {config}, {env: {A: 'a'}})).args, ['a'])
    }
  })

  scenario('a TOML file as people save it reads like a clean one', async (box) => {
    for (const end of ['\r\n', '\r']) {
      box.write(
        FILES.codex,
        '\uFEFF# café\n\n[mcp_servers.a]\ncommand = "x"\nenv = {N = 9007199254740993}\n'.replaceAll('\n', end),
      )
      assert.equal((await entryOf(box, 'a')).env.N, '9007199254740993')
    }
  })

  scenario('a .mcp.json may have no wrapper, or Visual Studio’s', async (box) => {
    const config = box.write('.mcp.json', {$schema: 'x', bare: local({args: ['${A}']}), meta: {version: 1}})
    assert.deepEqual(await states(box), {bare: 'untrusted'})
    assert.deepEqual((await entryOf(box, {config}, {env: {A: 'a'}})).args, ['a'])
    box.write('.mcp.json', {inputs: [{id: 'i'}], servers: {studio: local({args: ['${input:i}']})}})
    assert.deepEqual((await entryOf(box, 'studio', {person: personWho('y', 'typed')})).args, ['typed'])
  })

  scenario('a file that yields no server is pointed out, unless it has other uses', async (box) => {
    const lost = {mcp_server_list: {a: local()}}
    const [cursor, gemini] = [box.write(FILES.cursor, lost), box.write(FILES.gemini, lost)]
    const empty = async (choice) => (await readCatalogue(userOf(box), choice)).empty.map(({path}) => path)
    assert.deepEqual([await empty({}), await empty({config: gemini})], [[cursor], [gemini]])
  })

  scenario('Zed’s older form is read, and an extension’s entry cannot run', async (box) => {
    write(box, 'zed', {extension: {settings: {}}, old: {command: {args: ['a'], env: {B: 'b'}, path: 'x'}}})
    assert.deepEqual((await resolved(box, 'old')).identity, {args: ['a'], command: 'x', env: {B: 'b'}})
    await refused(resolved(box, 'extension'), /neither "command" nor "url"/)
  })

  scenario('what mcpcli cannot provide is refused', async (box) => {
    write(box, 'vscode', {
      boxed: local({sandboxEnabled: true}),
      helped: {headersHelper: 'x', url},
      open: local({args: ['${fileDirname}']}),
    })
    await refused(resolved(box, 'boxed'), /asks for a sandbox/)
    await refused(resolved(box, 'helped'), /headersHelper/)
    await refused(resolved(box, 'open'), /placeholder \$\{fileDirname\}/)
  })

  scenario('remote servers get their headers, and an unset variable is what it is in the editor', async (box) => {
    const cases = {
      'claude-code': [
        {headers: {Authorization: 'Bearer ${T}'}, type: 'streamable-http', url},
        {Authorization: 'Bearer ${T}'},
      ],
      codex: [{env_http_headers: {Authorization: 'T'}, url}, {}, 't'],
      gemini: [{headers: {Authorization: 'Bearer $T'}, httpUrl: url}, {Authorization: 'Bearer'}],
    }
    for (const [editor, [entry, unset, set = 'Bearer t']] of Object.entries(cases)) {
      write(box, editor, {[editor]: entry})
      assert.deepEqual(await entryOf(box, editor, {env: {T: 't\n'}}), {headers: {Authorization: set}, url})
      assert.deepEqual((await entryOf(box, editor)).headers, unset)
    }
    assert.match(
      (await resolved(box, 'claude-code')).user.warnings.join(),
      /^The variable T is not set[^,]*, so [^,]*$/,
    )
    write(box, 'codex', {bearer: {bearer_token_env_var: 'T', http_headers: {A: 'a'}, url}})
    assert.deepEqual((await entryOf(box, 'bearer', {env: {T: 't'}})).headers, {A: 'a', Authorization: 'Bearer t'})
    await refused(resolved(box, 'bearer'), /variable T, which is not set/)
    write(box, 'cursor', {cursor: {headers: {Authorization: 'Bearer ${T}'}, url}})
    await refused(resolved(box, 'cursor', {env: {T: 't'}}), /placeholder \$\{T\}/)
  })

  scenario('a server that is turned off is so for that editor alone', async (box) => {
    write(box, 'claude-code', {a: local(), listed: local()}, {projects: {[box.cwd]: {disabledMcpServers: ['a']}}})
    box.write('.mcp.json', {mcpServers: {b: local(), c: local()}})
    box.write('~/.claude/settings.json', {disabledMcpjsonServers: ['b', 'listed']})
    box.write('.claude/settings.local.json', '{"disabledMcpjsonServers": ["c"], "typo" 1}')
    write(box, 'copilot', {d: local()})
    box.write('~/.copilot/settings.json', {disabledMcpServers: ['d']})
    write(box, 'codex', {e: local({enabled: false})})
    write(box, 'gemini', {F: local(), G: local(), h: local(), On: local()}, {mcp: {allowed: ['f', 'g', 'on']}})
    write(box, 'gemini', {}, {mcp: {excluded: ['f']}, path: '.gemini/settings.json'})
    box.write('~/.gemini/mcp-server-enablement.json', {g: {enabled: false}, on: {enabled: true}})
    write(box, 'windsurf', {a: local(), d: local(), i: local({disabled: true})})
    const on = Object.entries(await states(box)).flatMap(([id, state]) => (state === 'disabled' ? [] : id))
    assert.deepEqual(on, ['listed', 'On', 'windsurf:a', 'windsurf:d'])
    for (const name of 'abcdeFGhi') await refused(resolved(box, name), /is disabled/)
    await refused(resolved(box, {config: FILES.gemini, server: 'G'}), /Enable it in .*enablement\.json/)
  })

  scenario('lists of tools become the filter', async (box) => {
    const cases = {
      codex: [{disabled_tools: ['b'], enabled_tools: ['a', 'b']}, ['a', 'b'], ['b']],
      copilot: [{tools: ['a'], type: 'local'}, ['a']],
      gemini: [{excludeTools: ['b'], includeTools: ['a(x)']}, ['a'], ['b']],
      kiro: [{autoApprove: ['a'], disabledTools: ['b']}, undefined, ['b']],
      windsurf: [{disabledTools: ['b']}, undefined, ['b']],
    }
    for (const [editor, [lists, allowed, denied]] of Object.entries(cases)) {
      write(box, editor, {[editor]: local(lists)})
      assert.deepEqual((await resolved(box, editor)).filter, {allowed, denied, isReadOnly: undefined})
    }
  })

  scenario('OpenCode’s patterns turn tools off, and a project cannot turn them on', async (box) => {
    const cases = [
      [{gh_drop: false, other_x: false, write: false}, undefined, ['drop']],
      [{'g?_put*': false}, undefined, ['put*']],
      [{'gh*': false}, []],
      [{'*': false, 'gh_get*': true}, ['get*']],
      [{'*': false, 'gh_*': true}],
    ]
    box.write('opencode.json', {tools: {'*': true}})
    for (const [tools, allowed, denied] of cases) {
      write(box, 'opencode', {gh: {command: ['x']}}, {tools})
      assert.deepEqual((await resolved(box, 'gh')).filter, {allowed, denied, isReadOnly: undefined})
    }
  })

  scenario('a timeout is read in its source’s unit, or ignored', async (box) => {
    const cases = [
      ['claude-code', {timeout: 2500}, 2.5],
      ['claude-code', {timeout: 999}],
      ['codex', {startup_timeout_sec: 60, tool_timeout_sec: 3}, 3, 60],
      ['codex', {tool_timeout_sec: 3}, 3, 30],
      ['cursor', {timeout: 1}],
      ['gemini', {timeout: 250}, 0.25],
      ['opencode', {command: ['x'], timeout: 5000}],
      ['opencode', {command: ['x'], timeout: 90_000}, undefined, 90],
    ]
    for (const [editor, keys, seconds, start] of cases) {
      write(box, editor, {[editor]: local(keys)})
      const {startSeconds, timeoutSeconds} = await resolved(box, editor)
      assert.deepEqual([editor, timeoutSeconds, startSeconds], [editor, seconds, start])
    }
  })

  scenario('OAuth settings arrive in mcpcli’s keys, with the editor’s redirect URI', async (box) => {
    const named = {clientId: 'c', scope: 'a b'}
    const cases = [
      [
        'claude-code',
        {oauth: {callbackPort: 81, clientId: '${C}', scopes: 'a b'}},
        {...named, callbackPort: 81, redirectUri: 'http://localhost:81/callback'},
      ],
      ['codex', {oauth: {client_id: 'c'}, oauth_resource: url, scopes: ['a', 'b']}, {...named, resource: url}],
      [
        'copilot',
        {auth: {redirectPort: 81}, oauthClientId: '$C', oauthScopes: ['a', 'b']},
        {...named, callbackPort: 81},
      ],
      [
        'cursor',
        {auth: {CLIENT_ID: 'c', CLIENT_SECRET: '${env:C}', scopes: ['a', 'b']}},
        {...named, clientSecret: 'c'},
      ],
      [
        'gemini',
        {oauth: {clientId: 'c', enabled: true, scopes: ['a', 'b']}},
        {...named, redirectUri: 'http://localhost/oauth/callback'},
      ],
      [
        'gemini',
        {oauth: {clientId: 'c', redirectUri: url, tokenUrl: url}},
        {clientId: 'c', redirectUri: url, tokenUrl: url},
      ],
      ['opencode', {oauth: {clientId: '{env:C}', scope: 'a b'}}, named],
      ['opencode', {oauth: false}, false],
      ['mcpcli', {oauth: {resource: false, scopes: ['a', 'b']}}, {resource: false, scope: 'a b'}],
    ]
    for (const [editor, keys, oauth] of cases) {
      write(box, editor, {[editor]: {url, ...keys}})
      assert.deepEqual((await entryOf(box, editor, {env: {C: 'c'}})).oauth, oauth)
    }
  })

  scenario('VS Code’s inputs are asked for once, on a terminal only', async function (box) {
    needs(this, 'script')
    const {entry} = await mirror(box)
    const inputs = [
      {description: 'API key', id: 'key', password: true, type: 'promptString'},
      {default: 'eu', id: 'zone', options: ['eu', {label: 'America', value: 'us'}], type: 'pickString'},
    ]
    write(box, 'vscode', {a: entry({args: ['${input:key}', '${input:key}', '${input:zone}']})}, {inputs})
    failed(await box.run(['list', '-s', 'a'], {stdin: 'x\n'}), /needs the input "key"/)
    await refused(resolved(box, {'no-input': true, server: 'a'}, {person: personWho('x')}), /nobody can be asked/)
    assert.deepEqual((await entryOf(box, 'a', {person: personWho('k', '')})).args.slice(-3), ['k', 'k', 'eu'])

    const terminal = box.terminal(['list', '-s', 'a'])
    await terminal.answers(/a needs API key: /, 'hunter2')
    await terminal.answers(/a needs zone \(one of: eu, us; default: eu\): /, '')
    assert.equal(await terminal.exited(), 0)
    assert.doesNotMatch(terminal.text, /hunter2/)
  })
})

describe('a local server’s environment', () => {
  const passed = async (box, name, env) => {
    const given = (await entryOf(box, name, {env})).env
    return ['HOME', ...Object.keys(env)].filter((key) => key in given).join(' ')
  }

  scenario('is what its editor gives it', async (box) => {
    const env = {COLOUR: 'blue', MY_TOKEN: 't', TZ: 'UTC', USED: 'u'}
    const cases = {
      'claude-code': [{}, 'HOME COLOUR MY_TOKEN TZ USED'],
      'claude-desktop': [{env: {COLOUR: 'red'}}, 'HOME COLOUR'],
      codex: [{env_vars: ['MY_TOKEN']}, 'HOME MY_TOKEN TZ'],
      copilot: [{args: ['${NO:-$USED}'], env: {X: '$COLOUR'}}, 'HOME USED'],
      gemini: [{}, 'HOME COLOUR TZ USED'],
      mcpcli: [{inheritEnv: 'codex'}, 'HOME TZ'],
      vscode: [{env: {TZ: null}}, 'HOME COLOUR MY_TOKEN USED'],
    }
    for (const [editor, [keys, names]] of Object.entries(cases)) {
      write(box, editor, {[editor]: local(keys)})
      assert.deepEqual([editor, await passed(box, editor, env)], [editor, names])
    }
    assert.equal((await entryOf(box, 'claude-code')).env.CLAUDE_PROJECT_DIR, box.cwd)
    write(box, 'vscode', {path: local({env: {PATH: '/extra'}})})
    assert.equal((await entryOf(box, 'path')).env.PATH, `${box.env.PATH}:/extra`)
  })

  scenario('under Gemini goes by values too, and spares git', async (box) => {
    write(box, 'gemini', {g: local()})
    const kept = {GEMINI_CLI_KEY: 'ghp_made_up', GIT_CONFIG_KEY_0: 'core.pager', MIRROR: 'https://a.example/@x'}
    const values = ['https://me:pw@a.example', 'eyJa.b.c', 'x ghp_madeup', 'xoxb-1', '-----BEGIN CERTIFICATE-----']
    const withheld = {...values, GIT_CONFIG_VALUE_0: values[0], client_id: 'x'}
    assert.equal(await passed(box, 'g', {...kept, ...withheld}), `HOME ${Object.keys(kept).join(' ')}`)
    assert.equal(await passed(box, 'g', {COLOUR: 'blue', GITHUB_SHA: '1', ISSUE_NUMBER: '2'}), 'HOME ISSUE_NUMBER')
  })

  scenario('Gemini’s .env of a project is for that project’s entries, under trust', async (box) => {
    const entry = local({args: ['${SITE:-none}', '$BOTH']})
    write(box, 'gemini', {mine: entry})
    write(box, 'gemini', {theirs: entry}, {path: '.gemini/settings.json'})
    box.write('~/.env', 'SITE=home\nBOTH=file\nA_TOKEN=t')
    await trustAll(box)
    const seen = async (name) => {
      const {args, env} = await entryOf(box, name, {env: {BOTH: 'caller'}})
      return [...args, env.SITE, env.A_TOKEN]
    }
    assert.deepEqual(await seen('theirs'), ['home', 'caller', 'home', undefined])
    box.write('.env', 'SITE=project')
    assert.deepEqual(await seen('mine'), ['home', 'caller', 'home', undefined])
    await refused(resolved(box, 'theirs'), /has changed/, 'UNTRUSTED')
    const person = personWho('y')
    await resolved(box, 'theirs', {person})
    assert.match(person.seen[0], /envFile .*\.env"\n +sets +"SITE" = "project"/)
    assert.deepEqual(await seen('theirs'), ['project', 'caller', 'project', undefined])
  })

  scenario('an envFile adds to it, beneath the entry’s own', async (box) => {
    write(box, 'vscode', {a: local({env: {SET: 'entry'}, envFile: '${workspaceFolder}/.env'})})
    await refused(resolved(box, 'a'), /needs its envFile[^]*no such file/)
    box.write('.env', '\uFEFF# mine\r\nSET=file\r\n  \r\nexport MY_TOKEN="é x" # why\r\n')
    const {env} = await entryOf(box, 'a', {env: {MY_TOKEN: 't'}})
    assert.deepEqual([env.MY_TOKEN, env.SET], ['é x', 'entry'])
  })

  it('an envFile’s comment starts only after a space or a closing quote', () => {
    const text = '#A=1\n ## B=2\nC=a#b # c#d\nD="a # b"#c\nE=#1\nF= # none\nG=it\'s#1\n'
    assert.deepEqual(parseEnvFile(text), {C: 'a#b', D: 'a # b', E: '#1', F: '', G: "it's#1"})
  })

  property('an envFile’s word is read whole', fc.stringMatching(/^[a-z#=$!%&/][a-z#=$!%&/]{0,12}$/), (word) =>
    assert.deepEqual(parseEnvFile(`A=${word} # why\n`), {A: word}),
  )
})

describe('Claude Code’s plugins', () => {
  scenario('bring their servers, variables and options, where they are installed and on', async (box) => {
    const install = (name, more) => [{installPath: join(box.home, name), scope: 'user', ...more}]
    const plugins = {
      'bare@m': install('bare'),
      'inline@m': install('inline', {projectPath: box.cwd, scope: 'project'}),
      'off@m': install('off'),
      'far@m': install('off', {projectPath: box.home, scope: 'local'}),
    }
    box.write('~/.claude/plugins/installed_plugins.json', {plugins})
    box.write('~/.claude/settings.json', {
      enabledPlugins: {'off@m': false},
      pluginConfigs: {'inline@m': {options: {a: 'set'}}},
    })
    box.write('~/bare/.mcp.json', {
      s: local({args: ['${CLAUDE_PLUGIN_ROOT}', '${CLAUDE_PLUGIN_DATA}', '${CLAUDE_PROJECT_DIR}']}),
    })
    box.write('~/off/.mcp.json', {mcpServers: {s: local()}})
    const mcpServers = {s: local({args: ['${user_config.a}', '${user_config.b}', '${user_config.c}']})}
    box.write('~/inline/.claude-plugin/plugin.json', {mcpServers, userConfig: {b: {default: 2}, c: {sensitive: true}}})

    assert.deepEqual(await states(box), {
      'plugin:bare:s': 'ready',
      'plugin:inline:s': 'ready',
      'plugin:off:s': 'disabled',
    })
    const folders = [join(box.home, 'bare'), join(box.home, '.claude/plugins/data/bare-m'), box.cwd]
    assert.deepEqual((await entryOf(box, 'claude-code:plugin:bare:s')).args, folders)
    await refused(resolved(box, 'plugin:inline:s'), /option "c"/)
    assert.deepEqual((await entryOf(box, 'plugin:inline:s', {person: personWho('typed')})).args, ['set', '2', 'typed'])
  })
})
