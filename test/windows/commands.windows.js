import assert from 'node:assert/strict'
import {createHash} from 'node:crypto'
import {closeSync, existsSync, openSync, readdirSync, readFileSync, renameSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'

import {stopListeners} from '../support/listeners.js'
import {auth, protectedServer, storedLogins} from '../support/oauth.js'
import {writePlugin} from '../support/plugins.js'
import {until} from '../support/processes.js'
import {failed, json, ok} from '../support/sandbox.js'
import {doing, taking} from '../support/transports.js'
import {scenario} from './machine.js'

const ADD = ['call', 'add_numbers', 'a=10', 'b=5']
const DEMO = ['-s', 'demo']

/** Runs a line as if it had been pasted into cmd.exe. */
function paste(box, line) {
  box.install('mcpcli.cmd', `@"${process.execPath}" "${box.executable}" %*\r\n`)
  return box.launch(line, [], {shell: true}).done
}

describe('the commands on Windows', () => {
  afterEach(stopListeners)

  scenario('call, over stdio and HTTP, and again from the code cache', async (box) => {
    const env = {XDG_CACHE_HOME: undefined}
    for (let run = 0; run < 3; run++) assert.equal(ok(await box.run([...ADD, ...DEMO], {env}), '15\n').stderr, '')
    assert.ok(readdirSync(join(box.home, '.cache', 'mcpcli', 'code')).includes('call'))
    const remote = await box.puppet(taking({a: {type: 'string'}}), 'http')
    assert.deepEqual(json(await box.call(remote, ['a@=-'], {stdin: 'é'})), {a: 'é'})
  })

  scenario('the config is under USERPROFILE, and Claude Desktop’s under APPDATA', async (box) => {
    const {entry} = await box.puppet(doing(() => `${process.env.Path} ${process.env.OTHER}`))
    ok(await box.run(['servers', 'add', 'own', '--', entry.command, ...entry.args]))
    assert.deepEqual(JSON.parse(readFileSync(join(box.home, '.config/mcp-cli/config.json'))).mcpServers.own, entry)
    ok(await box.call({target: 'own'}, [], {env: {Other: 'x'}}), `${box.env.Path} x\n`)
    box.write('~/AppData/Roaming/Claude/claude_desktop_config.json', {mcpServers: {theirs: entry}})
    ok(await box.call({target: 'theirs'}, [], {env: {Other: 'x'}}), `${box.env.Path} undefined\n`)
    ok(await box.run(['servers', 'remove', 'own']))
    assert.doesNotMatch(ok(await box.run(['servers']), /theirs/).stdout, /^own/m)
  })

  scenario('an editor’s filter knows a variable in any case', async (box) => {
    const {entry} = await box.puppet(doing(() => `${process.env.my_token} ${process.env.Other} ${process.env.Third}`))
    const env = {my_token: 'a', Other: 'b', Third: 'c'}
    box.write('~/.gemini/settings.json', {mcpServers: {gemini: entry}})
    ok(await box.call({target: 'gemini'}, [], {env}), 'undefined b c\n')
    box.write('~/.copilot/mcp-config.json', {mcpServers: {co: {...entry, args: [...entry.args, 'stdio', '${OTHER}']}}})
    ok(await box.call({target: 'co'}, [], {env}), 'undefined b undefined\n')
  })

  scenario('a project’s server runs once it is trusted, however the folder is spelled', async (box) => {
    const {entry} = await box.puppet(doing(() => 'ran'))
    box.write('.mcp.json', {mcpServers: {project: entry}})
    failed(await box.call({target: 'project'}), /trust/)
    ok(await box.run(['servers', 'trust']))
    ok(await box.call({target: 'project'}, [], {cwd: box.cwd.replace('C:', 'c:')}), 'ran\n')
  })

  scenario('a file that a scanner holds open is replaced once it is free', async (box) => {
    const config = box.write('~/.config/mcp-cli/config.json', {mcpServers: {}})
    const held = openSync(config)
    assert.throws(() => renameSync(box.write('other.json', {}), config), {code: 'EPERM'})
    const {done} = box.start(['servers', 'add', 'own', 'https://example.test/mcp'])
    await until(() => readdirSync(dirname(config)).length > 1, 'the new file’s draft')
    await sleep(1000)
    closeSync(held)
    ok(await done)
    assert.match(readFileSync(config, 'utf8'), /"own"/)
  })

  scenario('a headersHelper runs in cmd.exe', async (box) => {
    const remote = await box.puppet(taking({}), 'http')
    box.install('helper.cmd', '@echo {"X-Key": "from the helper"}\r\n')
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {remote: {...remote.entry, headersHelper: 'helper'}}})
    ok(await box.call({target: 'remote'}))
    assert.equal(remote.httpRequests.at(0).headers['x-key'], 'from the helper')
  })

  scenario('keep-alive, whatever the case of a variable’s name', async (box) => {
    const puppet = await box.puppet(doing(() => String(process.pid)))
    const {stdout} = ok(await box.call(puppet, ['--keep-alive', '2m']))
    ok(await box.call(puppet, [], {env: {mcpcli_keep_alive: '2m', PATH: box.env.Path, Path: undefined}}), stdout)
    assert.equal(json(await box.run(['sessions', 'list', '--json'])).length, 1)
    ok(await box.run(['sessions', 'stop', '--all']))
  })

  scenario('serve, over stdio and on a port', async (box) => {
    ok(await box.run([...ADD, '-s', `node "${box.executable}" serve -s demo`]), '15\n')
    const {child, output} = box.start(['serve', ...DEMO, '--port', '0'], {stdin: null})
    const [url] = await until(() => /http:\S+\/mcp/.exec(output().stderr + output().stdout))
    ok(await box.run([...ADD, '-s', url]), '15\n')
    child.kill()
  })

  scenario('no flag makes a real file named NUL', async (box) => {
    writeFileSync(join(box.cwd, 'sum.txt'), '$ add_numbers a=10 b=5\n15\n')
    ok(await box.run(['test', 'sum.txt', ...DEMO, '--junit', 'NUL']))
    failed(await box.run([...ADD, ...DEMO, '--record', 'NUL']), /it is not a regular file/)
    failed(await box.run([...ADD, ...DEMO, '--save', 'NUL']), /it is not a folder/)
    assert.deepEqual(readdirSync(box.cwd), ['sum.txt'])
  })

  scenario('a result goes to a folder, a file or NUL', async (box) => {
    ok(await box.run(['call', 'show_blocks', ...DEMO, '--save', 'out\\new blocks']))
    assert.ok(readdirSync(join(box.cwd, 'out', 'new blocks')).some((name) => name.endsWith('.png')))
    ok(await box.run([...ADD, ...DEMO, '--output', 'out\\sum.txt']))
    assert.match(readFileSync(join(box.cwd, 'out', 'sum.txt'), 'utf8'), /^15/)
    ok(await box.run([...ADD, ...DEMO, '--output', 'NUL']))
    assert.deepEqual(readdirSync(box.cwd), ['out'])
    const {stderr, stdout} = ok(
      await box.run(['resources', 'read', 'demo://cities.csv', ...DEMO, '--max-output', '10']),
    )
    assert.ok(existsSync(/C:\\.*\.\w+/.exec(stdout + stderr)[0]), stdout + stderr)
  })

  scenario('a skill is saved, and a resource is watched until mcpcli is killed', async (box) => {
    const [uri, text] = ['skill://refunds/SKILL.md', '---\nname: refunds\ndescription: Pays\n---\n']
    const listing = {digest: `sha256:${createHash('sha256').update(text).digest('hex')}`, size: text.length, uri}
    const skill = {frontmatter: {description: 'Pays', name: 'refunds'}, resources: [listing], uri}
    const giving = (result) => new Function(`return ${JSON.stringify(result)}`)
    const {target} = await box.puppet({
      capabilities: {extensions: {'io.modelcontextprotocol/skills': {}}, resources: {subscribe: true}},
      on: {
        'resources/read': giving({contents: [{text, uri}]}),
        'resources/subscribe': giving({}),
        'skills/get': giving({skill}),
      },
    })
    ok(await box.run(['skills', 'get', uri, '-s', target, '--save', 'my skills\\refunds']))
    assert.equal(readFileSync(join(box.cwd, 'my skills', 'refunds', 'SKILL.md'), 'utf8'), text)
    const {child, output} = box.start(['resources', 'watch', uri, '-s', target])
    await until(() => output().stdout.includes('Pays'))
    child.kill()
  })

  scenario('a recording is replayed', async (box) => {
    ok(await box.run([...ADD, ...DEMO, '--record', '.\\my calls.jsonl']), '15\n')
    ok(await box.run([...ADD, '-s', join(box.cwd, 'my calls.jsonl')]), '15\n')
  })

  scenario('batch, shell and test read files as PowerShell and Notepad save them', async (box) => {
    const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')
    box.write('calls.jsonl', utf16('{"tool": "add_numbers", "arguments": {"a": 1, "b": 2}}\r\n'))
    ok(await box.run(['batch', 'calls.jsonl', ...DEMO]), /"3"/)
    box.write('in/a.txt', '4')
    ok(await box.run(['shell', ...DEMO], {stdin: 'add_numbers a@=in\\a.txt b=2\r\n'}), '6\n')
    const transcript = box.write('tests/add.txt', '$ add_numbers a=1 b=2\r\n4\r\n')
    ok(await box.run(['test', 'tests\\add.txt', ...DEMO, '--update']))
    assert.equal(readFileSync(transcript, 'utf8'), '$ add_numbers a=1 b=2\r\n3\r\n')
    // Neither cmd.exe nor PowerShell expands a pattern.
    box.write('tests (2)/sum.txt', '$ add_numbers a=2 b=2\r\n4\r\n')
    const patterns = ['tests\\*.txt', join(box.cwd, 'tests (2)', 's?m.TXT')]
    ok(await box.run(['test', ...patterns, ...DEMO, '--junit', 'report.xml']))
    assert.match(readFileSync(join(box.cwd, 'report.xml'), 'utf8'), /add\.txt[^]*sum\.txt/)
  })

  scenario('the commands that look at a server', async (box) => {
    const snapshot = box.write('snapshot.json', ok(await box.run(['list', ...DEMO, '--json'])).stdout)
    ok(await box.run(['diff', snapshot, ...DEMO]))
    ok(await box.run(['check', ...DEMO]))
    ok(await box.run(['info', ...DEMO]), /demo/)
    ok(await box.run(['search', 'weather', ...DEMO]), /get_mock_weather/)
    ok(await box.run(['request', 'prompts/list', ...DEMO]), /"prompts"/)
    ok(await box.run(['skill']), /mcpcli call/)
    ok(await box.run(['help', 'call']), /--server/)
  })

  scenario('a hint can be pasted into cmd.exe', async (box) => {
    const name = 'a&echo b'
    const inputSchema = {properties: {city: {enum: ['New York']}}, required: ['city'], type: 'object'}
    const {entry} = await box.puppet({tools: [{inputSchema, name}]})
    const config = box.write('my config.json', {mcpServers: {'my server': entry}})
    const {stdout} = ok(await box.run(['describe', name, '-s', 'my server', '-c', config]))
    assert.deepEqual(json(await paste(box, /mcpcli call .*/.exec(stdout)[0])), {city: 'New York'})
  })

  scenario('PowerShell’s Tab', async (box) => {
    ok(await box.run(['autocomplete'], {env: {PSModulePath: 'C:\\Modules'}}), /autocomplete powershell/)
    const request = (before, typed) => Buffer.from(JSON.stringify({after: [], before, typed})).toString('base64')
    ok(await box.run(['tabcomplete', 'powershell', request(['call', ...DEMO], 'add')]), /^add_numbers\t/)
    box.write('in/args.json', {})
    const file = await box.run(['tabcomplete', 'powershell', request(['call', 't', '--input'], '.\\in\\a')])
    ok(file, /^\.\\u005cin\\u005cargs\.json\t/)
  })

  scenario('a login is stored, renewed and removed', async (box) => {
    const {issuer, server} = await protectedServer(box)
    // The usual test browser uses fetch, which Wine cannot run.
    const follow =
      "const go = (url) => url && require('http').get(url, {agent: false}, (r) => go(r.resume().headers.location))"
    box.env.BROWSER = `node "${box.write('browser.js', `${follow}\ngo(process.argv[2])`)}"`
    box.write('node.cmd', '@exit 1')
    ok(await auth(box, 'login', server, ['--timeout', '30']))
    issuer.access.clear()
    ok(await box.call(server), '{}\n')
    assert.equal(issuer.refreshes.length, 1)
    assert.equal(storedLogins(box).length, 1)
    ok(await auth(box, 'logout', server))
    assert.deepEqual(storedLogins(box), [])
  })

  scenario('a plugin is linked, or installed by npm, from a path with spaces', async (box) => {
    const files = {'shout.js': 'export default () => "SHOUT"'}
    const folder = writePlugin(box, 'shout', {renderers: [{block: 'text', module: './shout.js', name: 'shout'}]}, files)
    box.write('npm.cmd', '@exit 1')
    ok(await box.run(['plugins', 'link', '.\\shout', '--no-install']))
    ok(await box.run(['extensions']), /shout/)
    ok(await box.run(['plugins', 'unlink', 'shout']))
    const npm = join(process.execPath, '..', 'node_modules', 'npm', 'bin', 'npm-cli.js')
    ok(await box.launch(process.execPath, [npm, 'pack', '--offline', folder]).done)
    ok(await box.run(['plugins', 'install', '.\\shout-1.0.0.tgz'], {env: {npm_config_offline: 'true'}}))
    ok(await box.run(['extensions']), /shout/)
  })
})
