import assert from 'node:assert/strict'
import {join} from 'node:path'

import {parse as parseToml} from 'smol-toml'

import {readCatalogue} from '../../src/servers/catalogue.ts'
import {addServer, editedPath, newEntry} from '../../src/servers/edit.ts'
import {dialectNamed} from '../../src/servers/editors.ts'
import {formatDocument, showEntry} from '../../src/servers/show.ts'
import {ok, scenario} from '../support/sandbox.js'
import {FILES, refused, resolved, trustAll, userOf, write} from './resolving.js'

const url = 'https://api.example/mcp'

describe('servers show', () => {
  const show = async (box, name, format) => {
    const {entry} = (await readCatalogue(userOf(box), {})).servers.find(({id}) => id === name)
    return showEntry(entry, dialectNamed(format))
  }
  const shown = async (box, name, format) => {
    const {document, losses} = await show(box, name, format)
    return [Object.values(document).at(-1)[name], losses]
  }

  scenario('prints a file of that editor, and warns of what it cannot express', async (box) => {
    write(box, 'mcpcli', {a: {command: 'x', env: {A_TOKEN: '${A_TOKEN}', B_TOKEN: 'hunter2'}, readOnly: true}})
    const {stderr, stdout} = ok(await box.run(['servers', 'show', 'a', '--format', 'codex'], {env: {A_TOKEN: 'a'}}))
    assert.deepEqual(JSON.parse(JSON.stringify(parseToml(stdout))), {
      mcp_servers: {a: {command: 'x', env: {B_TOKEN: '***'}, env_vars: ['A_TOKEN']}},
    })
    assert.match(stderr, /codex cannot express that it is read-only/)
  })

  scenario('what it prints for any editor means the same when that editor’s file is read', async (box) => {
    const options = {env: {T: 't'}}
    const plain = {local: {args: ['a b'], command: 'x', env: {A: 'a'}}, remote: {headers: {A: 'a'}, url}}
    const variable = {
      local: {command: 'x', env: {T: '${T}'}},
      remote: {headers: {A: '${T}', Authorization: 'Bearer ${T}'}, url},
    }
    const lossy = []
    for (const [index, servers] of [plain, variable].entries()) {
      write(box, 'mcpcli', servers)
      for (const format of Object.keys(FILES).filter((name) => name !== 'mcpcli'))
        for (const name of Object.keys(servers)) {
          const {document, losses} = await show(box, name, format)
          box.write(FILES[format], await formatDocument(document, dialectNamed(format)))
          const meaning = async (server) => {
            const {args = [], command, env, headers} = (await resolved(box, server, options)).entry
            return [command, args, env?.A, index > 0 && env?.T, headers]
          }
          if (losses.length > 0) lossy.push(`${index} ${format}`)
          else assert.deepEqual([format, await meaning(`${format}:${name}`)], [format, await meaning(name)])
        }
    }
    assert.deepEqual(
      [...new Set(lossy)],
      ['0 claude-desktop', '1 amp', '1 claude-desktop', '1 cline', '1 roo', '1 zed'],
    )
  })

  scenario('uses each editor’s keys and units', async (box) => {
    const oauth = {clientId: 'c', scopes: ['a', 'b']}
    write(box, 'mcpcli', {a: {disabled: true, includeTools: ['t'], oauth, timeout: 2, url}, s: {transport: 'sse', url}})
    assert.deepEqual(await shown(box, 'a', 'gemini'), [
      {httpUrl: url, includeTools: ['t'], oauth, timeout: 2000},
      ['that it is disabled'],
    ])
    const codex = {
      enabled: false,
      enabled_tools: ['t'],
      oauth: {client_id: 'c'},
      scopes: ['a', 'b'],
      tool_timeout_sec: 2,
      url,
    }
    assert.deepEqual(await shown(box, 'a', 'codex'), [codex, []])
    assert.deepEqual((await shown(box, 'a', 'vscode'))[1].length, 5)
    assert.deepEqual(await shown(box, 's', 'copilot'), [{tools: ['*'], type: 'sse', url}, []])
    assert.deepEqual(await shown(box, 's', 'gemini'), [{type: 'sse', url}, []])
  })

  scenario('writes placeholders in the editor’s syntax', async (box) => {
    const inputs = [{id: 'key', password: true}]
    write(box, 'vscode', {v: {args: ['~/x', '${env:A}', '${input:key}', '$B'], command: 'x'}}, {inputs})
    write(box, 'codex', {c: {bearer_token_env_var: 'T', env_http_headers: {A: 'A'}, url}})
    const [gemini, losses] = await shown(box, 'v', 'gemini')
    assert.deepEqual(gemini.args, ['${HOME}/x', '${A}', '${input:key}', '$B'])
    assert.match(losses.join(), /\$\{input:key\}.*an argument as plain text/)
    assert.deepEqual((await show(box, 'v', 'vscode')).document.inputs, inputs)
    assert.deepEqual((await shown(box, 'c', 'opencode'))[0].headers, {A: '{env:A}', Authorization: 'Bearer {env:T}'})
  })

  scenario('masks literal secrets, and no placeholder', async (box) => {
    const env = {
      A_KEY: '${A:-hunter1}',
      DB: 'postgres://me:hunter2@db/${DB}',
      MODE: 'production',
      ODD: 'hunter3hunter3',
      PASSWORD: '${cmd:pass show db}',
    }
    const remote = {
      headers: {Authorization: 'Bearer hunter6', B: 'Bearer ${T}'},
      oauth: {clientSecret: 'hunter7'},
      url: `${url}?key=hunter8`,
    }
    write(box, 'mcpcli', {local: {args: ['--token', '${T}', '--password=hunter4'], command: 'x', env}, remote})
    assert.deepEqual((await shown(box, 'local', 'mcpcli'))[0], {
      args: ['--token', '${T}', '--password=***'],
      command: 'x',
      env: {...env, A_KEY: '${A:-***}', DB: 'postgres://me:***@db/${DB}', ODD: '***'},
    })
    assert.deepEqual(
      (await shown(box, 'remote', 'mcpcli'))[0],
      JSON.parse(JSON.stringify(remote).replace(/hunter\d/g, '***')),
    )
  })
})

describe('servers add, given an entry to copy', () => {
  const copy = async (box, target, flags = {}) => {
    const user = userOf(box)
    const path = editedPath(user, flags.config)
    await addServer(user, path, 'mine', await newEntry(user, [target], flags, path), true)
  }

  scenario('the copy resolves to the same server, from any folder', async (box) => {
    box.write('~/.gemini/.env', 'FROM_FILE=f')
    box.write('.env', 'E=e')
    write(box, 'gemini', {
      g: {args: ['$FROM_FILE', 'pa$word'], command: 'x', env: {U: '<$UNSET>'}, includeTools: ['a(b)'], timeout: 1500},
    })
    write(box, 'codex', {
      c: {command: 'x', disabled_tools: ['d'], env_vars: ['A_TOKEN'], tool_timeout_sec: 5, startup_timeout_sec: 9},
    })
    write(box, 'cursor', {r: {auth: {CLIENT_ID: 'c'}, headers: {A: '${env:A_TOKEN}'}, url}})
    write(box, 'opencode', {o: {command: ['x', '{env:A_TOKEN}']}}, {tools: {o_drop: false}})
    const project = {
      args: ['~/x', '${workspaceFolder}/y'],
      command: 'x',
      cwd: 'sub',
      env: {PATH: '/extra'},
      envFile: '.env',
    }
    write(box, 'vscode', {v: project}, {path: '.vscode/mcp.json'})
    await refused(copy(box, 'vscode:v'), /not trusted/, 'UNTRUSTED')
    await trustAll(box)

    const env = {A_TOKEN: 't', OTHER_TOKEN: 'o'}
    const meaning = ({entry, filter, startSeconds, timeoutSeconds}) => ({entry, filter, startSeconds, timeoutSeconds})
    for (const target of ['gemini:g', 'codex:c', 'r', 'opencode:o', 'vscode:v']) {
      await copy(box, target)
      const cwd = target === 'vscode:v' ? box.home : box.cwd
      assert.deepEqual(meaning(await resolved(box, 'mine', {cwd, env})), meaning(await resolved(box, target, {env})))
    }
  })

  scenario('its flags add to the guards, and lift none', async (box) => {
    write(box, 'gemini', {g: {command: 'x', excludeTools: ['a'], includeTools: ['get_x', 'put']}})
    const config = join(box.cwd, 'new.json')
    await copy(box, 'gemini:g', {allow: ['get_*', 'drop'], config, deny: ['b'], 'read-only': true})
    assert.deepEqual((await resolved(box, {config})).filter, {allowed: ['get_x'], denied: ['a', 'b'], isReadOnly: true})
  })

  scenario('one that would change its meaning is refused', async (box) => {
    const withArg = (arg) => ({args: [arg], command: 'x'})
    write(box, 'claude-desktop', {command: withArg('${cmd:touch ran}'), text: withArg('${HOME}')})
    write(box, 'windsurf', {file: withArg('${file:~/token}'), off: {command: 'x', disabled: true}})
    write(box, 'vscode', {folder: withArg('${workspaceFolder}'), input: withArg('${input:i}')}, {inputs: [{id: 'i'}]})
    box.write('.mcp.json', {mcpServers: {helped: {headersHelper: 'x', url}}})
    await trustAll(box)
    const reasons = {
      'claude-code:helped': /headersHelper/,
      'claude-desktop:command': /\$\{cmd:…\} from another file/,
      'claude-desktop:text': /an argument as plain text/,
      'vscode:folder': /workspaceFolder/,
      'vscode:input': /inputs/,
      'windsurf:file': /\$\{file:/,
      'windsurf:off': /is disabled/,
    }
    for (const [target, reason] of Object.entries(reasons)) await refused(copy(box, target), reason)
    await refused(copy(box, 'vscod:input'), /Did you mean input/, 'UNKNOWN_SERVER')
    await refused(copy(box, 'cursor:none'), /No file of cursor/, 'UNKNOWN_SERVER')
  })
})
