import assert from 'node:assert/strict'
import {existsSync} from 'node:fs'
import {createRequire} from 'node:module'
import {dirname, join} from 'node:path'

import {failed, json, ok} from '../support/sandbox.js'
import {doing} from '../support/transports.js'
import {scenario} from './machine.js'

// What npm itself writes its shims with.
const writeShim = createRequire(join(dirname(process.execPath), 'node_modules', 'npm', 'index.js'))('cmd-shim')

const PLAIN_TEXT = ['a b', '', '!OS!', '^a^^', 'a&echo b', 'a|b', '<a>', '"', 'a"&echo b&"c', '{"a":"b c"}', 'a\\"b']
const WORDS = [...PLAIN_TEXT, 'C:\\My Files\\', 'C:\\srv\\', '(a)', 'a,b;c=d', 'é日本']
const NOT_FOR_CMD = ['%OS%', 'p%40ss', 'a\nb']
const PLANTED = '@echo planted> planted.txt\r\n'

const echoing = (box) => box.puppet(doing(() => JSON.stringify(process.argv.slice(4))))

/** A batch file that runs a puppet, as a person would write it. */
const batchFor = ({entry}) => `@echo off\r\n"${entry.command}" "${entry.args.join('" "')}" stdio %*\r\n`

/** The same as a script. */
const scriptFor = ({entry: {args}}) => `#!/usr/bin/env node
  process.argv.splice(2, 0, ${JSON.stringify(args[1])}, 'stdio')
  import(require('node:url').pathToFileURL(${JSON.stringify(args[0])}))`

function callEntry(box, entry, args = [], options) {
  box.write('~/.config/mcp-cli/config.json', {mcpServers: {s: entry}})
  return box.run(['call', 't', '-s', 's', ...args], options)
}

describe('starting programs on Windows', () => {
  scenario('a command line keeps its backslashes, and a script may have spaces in its path', async (box) => {
    const script = box.write('my server/index.js', scriptFor(await echoing(box)))
    assert.deepEqual(json(await box.call({target: `node "${script}" C:\\srv\\new`})), ['C:\\srv\\new'])
    assert.deepEqual(json(await box.call({target: '.\\my server\\index.js'})), [])
  })

  scenario('a shim of npm’s gets any argument as it is, and never the working folder’s Node', async (box) => {
    await writeShim(box.install('lib/cli.js', scriptFor(await echoing(box))), join(box.bin, 'server'))
    box.write('node.cmd', PLANTED)
    const args = [...WORDS, ...NOT_FOR_CMD]
    assert.deepEqual(json(await callEntry(box, {args, command: 'server'})), args)
  })

  scenario('npx is the one on the PATH, whatever the working folder brings', async (box) => {
    // npx runs its own command through cmd.exe, which breaks on an & in its path.
    box.cwd = join(box.root, 'My Project')
    for (const name of ['npx.cmd', 'npx.bat', 'npx.exe', 'npx --offline server']) box.write(name, PLANTED)
    box.write('package.json', {})
    box.write('node_modules/.bin/server', '')
    box.write('node_modules/.bin/server.cmd', batchFor(await echoing(box)))
    assert.deepEqual(
      json(await box.call({target: 'npx --offline server'}, [], {env: {ComSpec: process.env.ComSpec}})),
      [],
    )
    assert.ok(!existsSync(join(box.cwd, 'planted.txt')))
  })

  scenario('another batch file gets its arguments as text, or does not start', async (box) => {
    box.install('server.cmd', batchFor(await echoing(box)))
    for (const name of ['server.cmd', 'server.exe', 'cmd.exe']) box.write(name, PLANTED)
    assert.deepEqual(json(await callEntry(box, {args: WORDS, command: 'server'})), WORDS)
    failed(await callEntry(box, {args: ['a', '%OS%'], command: 'server'}), /would change the % in argument 2/)
  })

  scenario('an interpreter comes from the PATH', async (box) => {
    const puppet = await echoing(box)
    for (const name of ['python.cmd', 'python3.cmd', 'node.cmd']) box.write(name, PLANTED)
    box.install('py.cmd', batchFor(puppet))
    const script = box.write('server.py', '')
    assert.deepEqual(json(await box.call({target: 'server.py'})), [script])
    box.write('bin/server', scriptFor(puppet))
    assert.deepEqual(json(await box.call({target: 'bin\\server a'})), ['a'])
  })

  scenario('a TypeScript server is run by its project’s tsx', async (box) => {
    const runner = box.write('node_modules/tsx/cli.js', scriptFor(await echoing(box)))
    await writeShim(runner, join(box.cwd, 'node_modules', '.bin', 'tsx'))
    box.write('package.json', {})
    const script = box.write('src/server.ts', '')
    assert.deepEqual(json(await box.call({target: 'src\\server.ts'})), [script])
  })

  scenario('a missing program is reported as missing', async (box) => {
    failed(await box.call({target: 'uvx server'}), /The program "uvx" was not found[^]*Install it/)
    box.write('uvx.cmd', PLANTED)
    failed(await box.call({target: 'uvx server'}), /The program "uvx" was not found[^]*write \.\\uvx/)
    assert.ok(!existsSync(join(box.cwd, 'planted.txt')))
    failed(await box.call({target: box.write('notes.txt', 'text')}), /not an executable file[^]*Name its interpreter/)
  })

  scenario('a server’s children end with the command', async (box) => {
    const puppet = await box.puppet(
      doing(async () => {
        const {spawn} = await import('node:child_process')
        const child = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], {detached: true, stdio: 'ignore'})
        return String(child.pid)
      }),
    )
    box.install('server.cmd', batchFor(puppet))
    ok(await box.call({target: 'server'}), /^\d+\n$/)
  })

  scenario('a variable is the same in any case, and a server’s own programs come from the PATH too', async (box) => {
    const {entry} = await box.puppet(doing(() => JSON.stringify(process.env)))
    const env = {LEVEL: '${level}', PATH: 'C:\\own', SECRET: '${cmd:echo %NoDefaultCurrentDirectoryInExePath%}'}
    box.write('cmd.exe', PLANTED)
    const got = json(await callEntry(box, {...entry, env}, [], {env: {Level: 'debug', mcpcli_other: 'x'}}))
    const named = (pattern) => Object.entries(got).filter(([name]) => pattern.test(name))
    assert.deepEqual(Object.fromEntries(named(/^(?:path|level|secret|mcpcli_.*|NoDefault.*)$/i)), {
      LEVEL: 'debug',
      NoDefaultCurrentDirectoryInExePath: '1',
      PATH: 'C:\\own',
      SECRET: '1',
    })
  })

  scenario('a secret’s command that hangs is ended with what it started', async (box) => {
    const script = box.write('hang.js', "require('fs').writeFileSync('began', ''); setTimeout(() => {}, 60000)")
    const entry = {command: 'node', env: {SECRET: `\${cmd:node "${script}"}`}}
    failed(await callEntry(box, entry, ['--timeout', '4']), /did not end within/)
    assert.ok(existsSync(join(box.cwd, 'began')))
  })
})
