import assert from 'node:assert/strict'
import {once} from 'node:events'
import {existsSync, readFileSync, rmSync} from 'node:fs'
import {createServer} from 'node:http'
import {dirname, join} from 'node:path'

import {describeInFull} from '../support/full.js'
import {bridge, DEMO, GlobalCopy, NPM_ENV, pack, writePlugin} from '../support/plugins.js'
import {needs} from '../support/processes.js'
import {failed, json, ok, ROOT, Sandbox, scenario} from '../support/sandbox.js'

describeInFull('plugins in a globally installed mcpcli', function () {
  this.timeout(300_000)
  let copy
  before(() => (copy = new GlobalCopy()).install())
  after(() => copy.remove())

  async function install(box, example) {
    box.executable = copy.executable
    ok(await box.run(['plugins', 'install', copy.packExample(example)], {env: NPM_ENV}), '')
    assert.ok(!existsSync(join(box.home, '.local/share/mcpcli/node_modules/mcpcli')))
  }

  describe('the WebSocket example', () => {
    let home
    before(() => install((home = new Sandbox()), 'websocket'))
    after(() => home.dispose())

    const installed = (title, test) =>
      scenario(title, function (box) {
        box.executable = copy.executable
        box.env.XDG_DATA_HOME = join(home.home, '.local/share')
        return test.call(this, box)
      })

    installed('carries every kind of command to a real server', async (box) => {
      const everything = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')
      const server = ['-s', await bridge(box, 'ws', {args: [everything], command: process.execPath})]
      ok(await box.run(['call', 'echo', 'message=über', ...server]), 'Echo: über\n')
      ok(await box.run(['call', 'echo', 'message=kept', '--keep-alive', '30', ...server]), 'Echo: kept\n')
      ok(await box.run(['list', ...server]), /^echo\(message\)/m)
      ok(await box.run(['info', ...server]), /websocket/)
      ok(await box.run(['resources', 'list', ...server]), /demo:\/\//)
      ok(await box.run(['prompts', 'list', ...server]), /simple-prompt/)
      ok(await box.run(['batch', '--tool', 'echo', ...server], {stdin: '{"message": "b"}\n'}), /Echo: b/)
    })

    installed('sends headers, keeps digits, skips noise and names the cause of a failure', async (box) => {
      const tools = [
        {name: 'big', run: (_, peer) => (peer.raw('noise'), peer.rawResult('{"structuredContent":9007199254740993}'))},
        {name: 'cut', run: (_, peer) => peer.cut()},
      ]
      const url = await bridge(box, 'ws', (await box.puppet({tools})).entry, {TOKEN: 'open-sesame'})
      const call = (tool) => box.run(['call', tool, '-s', url, '-H', 'Authorization: Bearer open-sesame'])
      ok(await call('big'), '9007199254740993\n')
      failed(await call('cut'), /mcpcli-plugin-websocket.*code 1011 \(the server exited\).*may have run/)
      failed(await box.run(['list', '-s', url]), /mcpcli-plugin-websocket.*401/)
      failed(await box.run(['list', '-s', 'demo', '--transport', 'websocket']), /needs a ws:\/\/ or wss:\/\/ URL/, 2)
    })

    installed('checks the certificate of wss://', async function (box) {
      const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test'.split(' ')
      ok(await box.launch(needs(this, 'openssl'), [...request, '-addext', 'subjectAltName=IP:127.0.0.1']).done)
      const words = ['call', 'add_numbers', 'a=1', 'b=2', '-s', await bridge(box, 'wss', DEMO)]
      failed(await box.run(words), /self.signed certificate/)
      ok(await box.run(words, {env: {NODE_EXTRA_CA_CERTS: join(box.cwd, 'cert.pem')}}), '3\n')
    })
  })

  scenario('the table example draws on a terminal, and leaves a pipe alone', async function (box) {
    needs(this, 'script')
    await install(box, 'table')
    const shown = async (...words) => {
      const terminal = box.terminal(words)
      assert.equal(await terminal.exited(), 0)
      return terminal.text
    }
    const cities = ['resources', 'read', 'demo://cities.csv', '-s', 'demo']
    assert.equal(
      await shown(...cities),
      'city    population\n──────  ──────────\nLondon     8900000\nParis      2100000\n',
    )
    ok(await box.run(['call', 'show_blocks', '-s', 'demo']), /^city,population\nLondon,8900000\n/m)

    const tools = [
      {
        name: 'data',
        run: (_, peer) =>
          peer.rawResult('{"structuredContent":{"rows":[{"a":"東京","n":9007199254740993},{"b":[1]}]}}'),
      },
      {name: 'text', run: ({text}) => text},
      {
        name: 'csv',
        run: ({text}) => ({content: [{resource: {mimeType: 'text/csv', text, uri: 'x:'}, type: 'resource'}]}),
      },
    ]
    const {target} = await box.puppet({tools})
    const call = (tool, text = '') => shown('call', tool, '-s', target, `text=${text}`)
    assert.equal(
      await call('data'),
      `a${' '.repeat(20)}n  b\n────  ${'─'.repeat(16)}  ───\n東京  9007199254740993\n${' '.repeat(24)}[1]\n`,
    )
    assert.equal(await call('text', '[{"a": "x"}]'), 'a\n─\nx\n')
    assert.equal(await call('csv', '\uFEFFa,b\r\n\r\n"x,\ny",z\r\n'), 'a   b\n──  ─\nx,  z\ny\n')
    for (const [tool, text] of [
      ['text', '[{"a":9007199254740993}]'],
      ['text', '[1]'],
      ['csv', 'a\n"open'],
      ['csv', `a\n${'x'.repeat(121)}`],
    ])
      assert.equal(await call(tool, text), `${text}\n`)

    ok(await box.run(['plugins', 'uninstall', 'mcpcli-plugin-table'], {env: NPM_ENV}), '')
    assert.equal(await shown(...cities), 'city,population\nLondon,8900000\nParis,2100000\n')
  })

  scenario('install by name, update, link and unlink', async (box) => {
    box.executable = copy.executable
    const name = 'mcpcli-plugin-stamp'
    const write = (version) => {
      const renderers = [{block: 'text', module: './stamp.js', name: 'stamp'}]
      return writePlugin(
        box,
        name,
        {renderers},
        {'stamp.js': `export default ({text}) => text + ' by ${version}'`},
        {version},
      )
    }
    const tarballs = new Map()
    const publish = (version) => tarballs.set(version, readFileSync(pack(write(version), box.cwd)))
    const registry = createServer(({url}, response) => {
      const release = (version) => [
        version,
        {dist: {tarball: `${box.env.npm_config_registry}/${version}`}, name, version},
      ]
      const versions = [...tarballs.keys()]
      const listing = {
        'dist-tags': {latest: versions.at(-1)},
        name,
        versions: Object.fromEntries(versions.map(release)),
      }
      const body = url === `/${name}` ? JSON.stringify(listing) : tarballs.get(url.slice(1))
      response.writeHead(body ? 200 : 404, {'cache-control': 'no-store'}).end(body)
    })
    await once(registry.listen(0, '127.0.0.1'), 'listening')
    Object.assign(box.env, {
      npm_config_registry: `http://127.0.0.1:${registry.address().port}`,
      npm_config_update_notifier: 'false',
    })
    const prints = async (text) => ok(await box.run(['call', 'add_numbers', '-s', 'demo', 'a=1', 'b=2']), text)
    try {
      publish('1.0.0')
      ok(await box.run(['plugins', 'install', name]), '')
      await prints('3 by 1.0.0\n')
      failed(await box.run(['plugins', 'install', `${name}@7.0.0`]), /No matching version[^]*npm failed/)
      failed(await box.run(['plugins', 'install', 'absent']), /absent was not found in the registry/)
      await prints('3 by 1.0.0\n')

      publish('1.0.1')
      ok(await box.run(['plugins', 'update']), '')
      await prints('3 by 1.0.1\n')

      const tarball = pack(writePlugin(box, 'stranded', {}), box.cwd)
      ok(await box.run(['plugins', 'install', tarball]), '')
      rmSync(tarball)
      publish('1.1.0')
      assert.match(ok(await box.run(['plugins', 'update']), '').stderr, /plugin stranded .*\.tgz, which is gone/)
      ok(await box.run(['plugins']), /stranded 1.0.0/)
      await prints('3 by 1.1.0\n')
      assert.equal(json(await box.run(['plugins', '--json'])).find((plugin) => plugin.name === name).version, '1.1.0')
      ok(await box.run(['plugins', 'uninstall', name]), '')
      await prints('3\n')

      ok(await box.run(['plugins', 'link', write('2.0.0'), '--no-install']), '')
      await prints('3 by 2.0.0\n')
      ok(await box.run(['plugins', 'unlink', name]), '')
      await prints('3\n')
      const stranger = pack(dirname(box.write('plain/package.json', {name: 'plain', version: '1.0.0'})), box.cwd)
      failed(await box.run(['plugins', 'install', stranger]), /not a plugin[^]*"oclif" key/)
    } finally {
      registry.close()
    }
  })
})
