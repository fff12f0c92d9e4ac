import assert from 'node:assert/strict'
import {existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync} from 'node:fs'
import {join} from 'node:path'

import {bothWays} from '../support/both-ways.js'
import {bridge, DEMO, linkPlugin, typeScript, writePlugin} from '../support/plugins.js'
import {failed, json, ok, ROOT, scenario} from '../support/sandbox.js'
import {offered} from '../support/shells.js'

const SUM = ['call', 'add_numbers', 'a=1', 'b=2']
const transports = (more) => ({transports: [{module: './main.js', name: 'mine', ...more}]})
const renderer = (name, block, mimeType) => ({block, mimeType, module: `./${name}.js`, name})

/** Links a plugin that can import this project's libraries. */
async function linkWithLibraries(box, name, ...description) {
  mkdirSync(join(box.cwd, name))
  symlinkSync(join(ROOT, 'node_modules'), join(box.cwd, name, 'node_modules'))
  return linkPlugin(box, name, ...description)
}

bothWays('plugins', (scenario) => {
  scenario('the transport in docs/plugins.md works', async (box) => {
    const page = readFileSync(join(ROOT, 'docs/plugins.md'), 'utf8')
    const block = (language) => page.split(`\`\`\`${language}\n`)[1].split('```')[0]
    box.write('package.json', block('json'))
    box.write('tcp.js', block('js'))
    const url = await bridge(box, 'tcp', DEMO)
    failed(await box.run([...SUM, '-s', url]), /No transport handles tcp:\/\/[^]*A plugin can add it/)

    const [link, call] = block('sh').replace('tcp://127.0.0.1:9000', url).split('\n')
    assert.doesNotMatch(ok(await box.run(link.split(' ').slice(1)), '').stderr, /warning/i)
    ok(await box.run(call.split(' ').slice(1)), '3\n')
    const dying = await bridge(box, 'tcp', {args: ['-e', ''], command: process.execPath})
    failed(await box.run([...SUM, '-s', dying]), /the transport tcp of the plugin mcpcli-plugin-tcp failed/)
  })

  for (const library of ['sdk/client/stdio.js', 'client/stdio'])
    scenario(`a transport of ${library} is chosen by name, by a config entry and by extension`, async (box) => {
      const main = `import {StdioClientTransport} from '@modelcontextprotocol/${library}'
export default ({command, greeting = 'none'}) => new StdioClientTransport({command: process.execPath, args: [command, greeting]})`
      await linkWithLibraries(box, 'sdk', transports({extensions: ['.odd']}), {'main.js': main})
      const {entry} = await box.puppet({tools: [{name: 't', run: () => process.env.GREETING}]})
      const source = `process.env.GREETING = process.argv[2]; process.argv[2] = ${JSON.stringify(entry.args[1])}; import(${JSON.stringify(entry.args[0])})`
      ok(await box.run(['call', 't', '-s', box.write('server.ODD', source)]), 'none\n')
      const script = box.write('server.cjs', source)
      ok(await box.run(['call', 't', '-s', script, '--transport', 'mine']), 'none\n')
      const config = box.write('c.json', {mcpServers: {a: {command: script, greeting: 'hello', transport: 'mine'}}})
      ok(await box.run(['call', 't', '-c', config]), 'hello\n')
    })

  scenario('renderers run from the most specific, and one that fails or declines passes the block on', async (box) => {
    const files = {
      'any.js': 'export default ({mimeType}) => (mimeType === "image/bmp" ? undefined : "any")',
      'family.js': 'export default async ({mimeType}) => (mimeType === "image/gif" ? "family" : undefined)',
      'png.js': 'export default () => Buffer.from("bytes;")',
      'throws.js': 'export default (block) => { block.mimeType = "changed"; throw new Error("boom") }',
      'number.js': 'export default () => 7',
      'broken.js': 'export default (',
      'video.cjs': 'module.exports = ({title}, {columns, isTerminal}) => `${title} ${columns} ${isTerminal}`',
    }
    const renderers = [
      renderer('any', 'image'),
      renderer('family', 'image', 'image/*'),
      renderer('png', 'image', 'image/png'),
      ...['throws', 'number', 'broken'].map((name) => renderer(name, 'image', 'image/bmp')),
      {block: 'video', module: './video.cjs', name: 'video'},
    ]
    await linkPlugin(box, 'painter', {renderers}, files)
    const run = () => ({
      content: [
        ...['Image/PNG; q=1', 'image/gif', 'image/jpeg', 'image/bmp'].map((mimeType) => ({
          data: 'AAAA',
          mimeType,
          type: 'image',
        })),
        {title: 'film', type: 'video'},
      ],
    })
    const server = await box.puppet({tools: [{name: 't', run}]})
    const {stderr} = ok(await box.call(server), 'bytes;family\nany\n[image: image/bmp, 3 bytes]\nfilm 80 false\n')
    assert.match(
      stderr,
      /throws of the plugin painter failed: boom\n.*number of the plugin painter.*\n.*painter cannot load .\/broken.js.*\n$/,
    )
    assert.match(ok(await box.call(server, ['-v'])).stderr, /\[plugin\] Error: boom\n.*painter\/throws.js\S*:1:/)
    assert.equal(ok(await box.call(server, ['--json'])).stderr, '')
  })

  scenario('an edited module is used at once', async (box) => {
    await linkPlugin(box, 'live', {renderers: [renderer('r', 'text')]}, {'r.js': 'export default () => "old"'})
    ok(await box.run([...SUM, '-s', 'demo']), 'old\n')
    utimesSync(box.write('live/r.js', 'export default () => "new"'), 1, 1)
    ok(await box.run([...SUM, '-s', 'demo']), 'new\n')
  })

  scenario('a transport that cannot be set up names its plugin', async (box) => {
    const faults = {
      absent: [undefined, /no such file/],
      syntax: ['export default (', /Unexpected end/],
      needs: ['import "not-installed"', /not-installed/],
      object: ['export default {}', /not a function/],
      empty: ['export default () => {}', /returned no transport/],
      throws: ['export default () => { throw new Error("boom") }', /boom/],
    }
    const names = Object.keys(faults)
    const files = Object.fromEntries(names.slice(1).map((name) => [`${name}.js`, faults[name][0]]))
    await linkPlugin(
      box,
      'frail',
      {transports: names.map((name) => ({module: `./${name}.js`, name, schemes: [name]}))},
      files,
    )
    for (const name of names)
      assert.match(failed(await box.run(['list', '-s', `${name}://x`]), faults[name][1]).stderr, /plugin frail/)
  })
})

describe('managing plugins', () => {
  const COMMAND = `import {Command, Flags} from '@oclif/core'
export default class extends Command {
  static summary = 'Say hello.'
  static flags = {tone: Flags.string({options: ['warm', 'cold']})}
  async run() {
    const {flags} = await this.parse(this.ctor)
    if (flags.tone === 'cold') this.error('Too cold.', {exit: 5})
    this.log('hello')
  }
}`

  scenario('a plugin’s commands run, and Tab knows them with a manifest or without', async (box) => {
    const files = {'commands/greet/world.js': COMMAND}
    const {stderr} = await linkWithLibraries(box, 'greeter', {}, files, {oclif: {commands: './commands'}})
    assert.doesNotMatch(stderr, /warning/i)
    assert.equal(ok(await box.run(['greet', 'world']), 'hello\n').stderr, '')
    ok(await box.run(['help', 'greet', 'world']), /Say hello/)
    failed(await box.run(['greet', 'world', '--tone=cold']), /Too cold.\n.*plugin greeter/, 5)
    failed(await box.run(['greet', 'word']), /"greet word" is not a command.\nDid you mean world/, 2)
    assert.deepEqual(await offered(box, 'gre'), ['greet'])
    assert.deepEqual(await offered(box, 'greet world --tone '), ['warm', 'cold'])
    assert.deepEqual(await offered(box, 'plugins unlink '), ['greeter'])

    box.write('greeter/commands/greet/world.js', 'console.log("loaded")')
    box.write('greeter/oclif.manifest.json', {commands: {'greet:moon': {flags: {far: {type: 'boolean'}}}}})
    assert.deepEqual(await offered(box, 'greet '), ['moon'])
    assert.deepEqual(await offered(box, 'greet moon --f'), ['--far'])
  })

  scenario('a call loads nothing of the plugins that it does not need', async (box) => {
    const code = `(await import('node:fs')).writeFileSync(${JSON.stringify(join(box.cwd, 'loaded'))}, '')`
    const declared = {...transports({schemes: ['mine']}), renderers: [renderer('main', 'image')]}
    const oclif = {commands: './commands', hooks: {init: './main.js'}}
    await linkPlugin(box, 'idle', declared, {'commands/idle.js': code, 'main.js': code}, {oclif})
    rmSync(join(box.cwd, 'loaded'))
    ok(await box.run([...SUM, '-s', 'demo']), '3\n')
    ok(await box.run(['extensions']))
    assert.deepEqual(await offered(box, 'call -s demo add'), ['add_numbers'])
    assert.ok(!existsSync(join(box.cwd, 'loaded')))
  })

  scenario('extensions lists what there is', async (box) => {
    const declared = {
      ...transports({extensions: ['.lua'], schemes: ['mine']}),
      renderers: [renderer('main', 'image', 'image/*')],
    }
    await linkPlugin(box, 'both', declared, {'main.js': ''})
    const {stdout} = ok(
      await box.run(['extensions']),
      /^mine +transport +both +mine:\/\/ \.lua\nstdio +transport +built-in/,
    )
    assert.match(stdout, /^main +renderer +both +image image\/\*$/m)
    const all = json(await box.run(['extensions', '--json']))
    assert.deepEqual(
      all.filter(({plugin}) => plugin),
      [
        {extensions: ['.lua'], kind: 'transport', name: 'mine', plugin: 'both', schemes: ['mine']},
        {block: 'image', kind: 'renderer', mimeType: 'image/*', name: 'main', plugin: 'both'},
      ],
    )
    assert.equal(all.length, stdout.trim().split('\n').length)
  })

  scenario('a plugin’s command runs under one of our topics, and can run one of ours', async (box) => {
    const sync = `export default class { static strict = false; static async run(argv, config) { await config.runCommand('call', argv) } }`
    await linkPlugin(box, 'syncer', {}, {'commands/servers/sync.js': sync}, {oclif: {commands: './commands'}})
    ok(await box.run(['servers', 'sync', ...SUM.slice(1), '-s', 'demo']), '3\n')
    failed(await box.run(['servers', 'synk']), /Did you mean sync/, 2)
  })

  scenario('a plugin’s command is handed connect, and its errors keep their hint', async (box) => {
    const sum = `import {Command, Flags} from '@oclif/core'
export default class extends Command {
  static flags = {server: Flags.string(), verbose: Flags.boolean({char: 'v'})}
  async run() {
    const {flags} = await this.parse(this.ctor)
    const server = await this.config.options.connect(flags.server.trim())
    this.log((await server.callTool('add_numbers', {a: 1, b: 2})).content[0].text)
    await server.close()
  }
}`
    await linkWithLibraries(box, 'adder', {}, {'commands/sum.js': sum}, {oclif: {commands: './commands'}})
    ok(await box.run(['sum', '--server', 'demo']), '3\n')
    assert.doesNotMatch(failed(await box.run(['sum', '--server', 'demi']), /Did you mean demo/).stderr, /adder/)
    assert.match((await box.run(['sum', '-v'])).stderr, /commands\/sum.js:6[^]*plugin adder/)
  })

  scenario('a locked config refuses changes to plugins and their commands, however they are written', async (box) => {
    const files = {'commands/greet/world.js': COMMAND}
    await linkWithLibraries(box, 'greeter', {}, files, {oclif: {commands: './commands'}})
    box.write('~/.config/mcp-cli/config.json', {locked: true, mcpServers: {}})
    for (const line of ['plugins unlink greeter', 'plugins:reset', 'greet world'])
      assert.equal(JSON.parse((await box.run([...line.split(' '), '--json'])).stdout).error.code, 'LOCKED', line)
    ok(await box.run(['plugins']), /greeter/)
    ok(await box.run(['greet', 'world', '--help']), /Say hello/)
  })

  scenario('broken plugins are named, break nothing else, and can be removed', async (box) => {
    await linkPlugin(box, 'gone', {})
    await linkPlugin(box, 'garbled', {})
    await linkPlugin(box, 'unbuilt', transports())
    await linkPlugin(
      box,
      'crashing',
      {},
      {'commands/x.js': 'throw new Error("boom")'},
      {oclif: {commands: './commands'}},
    )
    assert.match(
      (await linkPlugin(box, 'future', {apiVersion: 2})).stderr,
      /future has a bad declaration: its apiVersion is 2/,
    )
    const half = {...transports({schemes: 'mine'}), renderers: [renderer('r', 'text')]}
    await linkPlugin(box, 'half', half, {'r.js': 'export default ({text}) => `(${text})`'})
    rmSync(join(box.cwd, 'gone'), {recursive: true})
    box.write('garbled/package.json', '{')

    const named = ({stderr}) =>
      stderr
        .trim()
        .split('\n')
        .map((line) => /^Warning: The plugin (\w+)/.exec(line)?.[1])
        .sort()
    assert.deepEqual(named(ok(await box.run(['plugins']))), [
      'crashing',
      'future',
      'garbled',
      'gone',
      'half',
      'unbuilt',
    ])
    assert.deepEqual(named(ok(await box.run(['extensions']))), ['future', 'garbled', 'gone', 'half', 'unbuilt'])
    failed(
      await box.run(['list', '-s', 'mine://x']),
      /half has a bad declaration: transports\[0\].schemes must be a list/,
    )
    failed(await box.run(['x']), /crashing cannot load its commands: boom/, 2)
    assert.equal(ok(await box.run([...SUM, '-s', 'demo']), '(3)\n').stderr, '')
    assert.equal(ok(await box.run(['--help']), /COMMANDS/).stderr, '')
    assert.deepEqual(await offered(box, 'descr'), ['describe'])

    ok(await box.run(['plugins', 'unlink', 'gone', 'garbled', 'unbuilt', 'crashing', 'future', 'half']), '')
    assert.equal(ok(await box.run(['plugins']), 'No plugins installed.\n').stderr, '')
  })

  scenario('wrong words get a plain error, and a list that does not parse is kept', async (box) => {
    const folder = writePlugin(box, 'fine', {}, {'inner/file': ''})
    box.write('plain/package.json', {name: 'plain'})
    failed(await box.run(['plugins', 'link', 'fine/inner']), /Cannot read the package.json in .*inner/)
    failed(await box.run(['plugins', 'link', 'plain']), /not a plugin[^]*"oclif" key/)
    failed(await box.run(['plugins', 'link', ROOT]), /mcpcli itself/)
    failed(await box.run(['plugins', 'install', './fine']), /is a folder[^]*plugins link/, 2)
    failed(await box.run(['plugins', 'install', 'absent.tgz']), /no file/, 2)
    failed(await box.run(['plugins', 'install']), /Missing 1 required arg/, 2)
    failed(await box.run(['plugins', 'uninstall', 'other']), /No plugin named other/)
    failed(await box.run(['plugins', 'inspect', 'other']), /other not installed/)
    failed(await box.run(['plugins', 'instal']), /Did you mean install/, 2)

    const list = box.write('~/.local/share/mcpcli/package.json', '{"oclif": ')
    const {stderr} = failed(await box.run(['plugins', 'link', folder]), /^Error: The list of plugins .* cannot be read/)
    assert.equal(stderr.trim().split('\n').length, 2)
    assert.equal(readFileSync(list, 'utf8'), '{"oclif": ')
    ok(await box.run([...SUM, '-s', 'demo']), '3\n')
    ok(await box.run(['plugins', 'reset', '--hard']))
    ok(await box.run(['plugins', 'link', folder]))
    ok(await box.run(['plugins', 'inspect', 'fine']), /version 1\.0\.0/)
  })

  it('a transport of either SDK line fits the exported types', () => {
    const options = [
      '--ignoreConfig',
      '--noEmit',
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--types',
      'node',
    ]
    typeScript([...options, 'test/fixtures/sdk-transports.ts'])
  })
})
