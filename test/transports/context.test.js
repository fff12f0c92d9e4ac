import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {join} from 'node:path'

import {linkPlugin} from '../support/plugins.js'
import {failed, ok, ROOT, scenario} from '../support/sandbox.js'
import {doing} from '../support/transports.js'

const declare = (more) => ({transports: [{module: './main.js', name: 'mine', ...more}]})

describe('a plugin’s transport', () => {
  scenario('for .lua works as docs/plugins.md has it', async (box) => {
    const [source] = /^export default .*\n.*'lua'.*/m.exec(readFileSync(join(ROOT, 'docs/plugins.md'), 'utf8'))
    await linkPlugin(box, 'lua', declare({extensions: ['.lua']}), {'main.js': source})
    const {target} = await box.puppet(doing(() => 'hello'))
    // An interpreter that takes its script for a command line.
    box.write('bin/lua', '#!/bin/sh\n. "$1"\n', 0o755)
    const env = {PATH: `${join(box.cwd, 'bin')}:${box.env.PATH}`}
    ok(await box.call({target: box.write('server.lua', `exec ${target}`)}, [], {env}), 'hello\n')
  })

  scenario('can pass a URL on to the next one, or fail with a code', async (box) => {
    const source = `export default ({url}, context) => ({
      start: async () => { throw context.error('PROTOCOL', 'Not mine.', {hint: 'Look.', tryNext: !url.endsWith('?stop')}) },
      async send() {},
      async close() {},
    })`
    await linkPlugin(box, 'picky', declare({schemes: ['http']}), {'main.js': source})
    const {target} = await box.puppet(
      doing(() => 'hello'),
      'http',
    )
    ok(await box.call({target}), 'hello\n')
    failed(await box.call({target: `${target}?stop`}), /^Error: Not mine\.\nLook\.\n$/)
  })

  scenario('that throws with no caller is named, with its log, and its stack under -v', async (box) => {
    const source = `export default (server, context) => ({
      async start() { context.log('opening the lid') },
      async send() { setImmediate(() => server.lid.open()) },
      async close() {},
    })`
    await linkPlugin(box, 'boxes', declare({schemes: ['box']}), {'main.js': source})
    failed(await box.call({target: 'box://a'}), /of the plugin boxes[^]*opening the lid/)
    const {stderr, stdout} = await box.call({target: 'box://a'}, ['-v', '--json'])
    assert.deepEqual([JSON.parse(stdout).error.code, /boxes\/main\.js\S*:3/.test(stderr)], ['PLUGIN', true])
  })
})
