import assert from 'node:assert/strict'
import {renameSync} from 'node:fs'
import {join} from 'node:path'

import {Edits} from '../../src/shell/edits.ts'
import {isIgnored, watchedPaths} from '../../src/shell/watched-paths.ts'
import {bothWays} from '../support/both-ways.js'
import {needs, until} from '../support/processes.js'
import {PUPPET} from '../support/puppet.js'
import {scenario} from '../support/sandbox.js'

describe('what --watch looks at', () => {
  scenario('the script’s folder, a folder that the entry names, or else the working folder', (box) => {
    const script = box.write('app/server.py', '')
    const folders = (entry, identity = {}) => watchedPaths({entry: {cwd: box.cwd, ...entry}, identity}).folders
    assert.deepEqual(folders({command: script}), [join(box.cwd, 'app')])
    assert.deepEqual(folders({args: ['run', 'app/server.py'], command: 'uv'}), [join(box.cwd, 'app')])
    assert.deepEqual(folders({command: script}, {cwd: box.cwd}), [box.cwd])
    assert.deepEqual(folders({args: ['start'], command: 'npm'}), [box.cwd])
    assert.throws(() => folders({url: 'http://127.0.0.1:1'}), /needs a server that mcpcli starts/)
  })

  it('no dependency, cache, log or file of an editor', () => {
    const paths = {folders: ['/.hidden/app'], program: '/.hidden/app/target/server'}
    const watched = (names) => names.split(' ').filter((name) => !isIgnored(join(paths.folders[0], name), paths))
    const ours = '. a.py lib/b.js dist/c.js data.json .env .env.local blog target/server'
    assert.deepEqual(watched(ours), ours.split(' '))
    const others = 'node_modules/a/b.js .git/index lib/__pycache__ .venv .a.py.swp a.py~ 4913 a.py___jb_tmp___'
    assert.deepEqual(watched(`${others} a.log a.log.1 a.db a.sqlite-wal target/a.o ../other.py`), [])
  })
})

describe('an edit, to --watch', () => {
  const code = (time, path = 'a.py') => ({isCode: true, path, time})
  const data = (time) => ({isCode: false, path: 'a.json', time})

  it('is code that changes at any time, and data that changes while the server is idle', () => {
    const edits = new Edits()
    edits.begin('start', 100)(200)
    edits.begin('line', 300)(400)
    const judged = [data(150), data(250), data(350), data(450), code(350)].map((change) => edits.isEdit(change))
    assert.deepEqual(judged, [false, true, false, true, true])
  })

  it('is not what a build step writes at every start, but is a save during one', () => {
    const edits = new Edits()
    edits.begin('start', 100)(200)
    assert.equal(edits.isEdit(code(150, 'dist.js')), false)
    edits.begin('start', 300)(400)
    assert.deepEqual([edits.isEdit(code(350, 'dist.js')), edits.isEdit(code(350))], [false, true])
  })

  it('is not data that keeps changing with no line in between', () => {
    const edits = new Edits()
    const threeTimes = (start) => [1, 2, 3].map((step) => edits.isEdit(data(start + step)))
    assert.deepEqual(threeTimes(0), [true, true, true])
    edits.begin('line', 100)(200)
    assert.deepEqual([...threeTimes(300), ...threeTimes(400)], [true, true, true, false, false, false])
  })
})

bothWays('shell --watch', (scenario) => {
  scenario.always('restarts after a save and a running call, and outlives a broken edit', async function (box) {
    needs(this, 'script')
    const server = await box.puppet({
      tools: [
        {name: 'version', run: () => `version ${globalThis.version}`},
        {
          name: 'work',
          async run() {
            const {existsSync, writeFileSync} = process.getBuiltinModule('fs')
            writeFileSync('app/state.json', String(Math.random()))
            while (!existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 20))
            return `worked at ${globalThis.version}`
          },
        },
      ],
    })
    const save = (text) => renameSync(box.write('app/.draft', text), join(box.cwd, 'app/lib.mjs'))
    save('globalThis.version = 1')
    box.write('app/main.mjs', `import './lib.mjs'\nprocess.argv[2] = '${server.path}'\nawait import('${PUPPET}')`)
    const terminal = box.terminal(['shell', '--watch', '-s', 'app/main.mjs'])

    await terminal.answers(/Watching .*app\n[^]*puppet> /, 'work')
    await until(() => server.calls.length === 1)
    save('globalThis.version = 2')
    box.write('go', '')
    await terminal.sees(/worked at 1[^]*app\/lib.mjs changed\. Restarting/)
    await terminal.answers(/puppet> /, 'work')
    await terminal.sees(/worked at 2[^]*puppet> /)

    terminal.type('vers')
    await terminal.sees(/vers/)
    save('not JavaScript')
    await terminal.sees(/lib.mjs changed[^]*SyntaxError[^]*puppet> vers/)
    save('globalThis.version = 3')
    await terminal.answers(/lib.mjs changed[^]*puppet> vers/, 'ion')
    await terminal.answers(/version 3[^]*puppet> /, 'exit')
    assert.equal(await terminal.exited(), 0)
    assert.equal(server.pids.length, 3, terminal.text)
  })
})
