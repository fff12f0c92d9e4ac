// The library as a project outside the checkout gets it.
import assert from 'node:assert/strict'
import {execFileSync} from 'node:child_process'
import {mkdirSync, readdirSync, readFileSync, symlinkSync} from 'node:fs'
import {dirname, join} from 'node:path'

import {pack, typeScript} from '../support/plugins.js'
import {needs} from '../support/processes.js'
import {ok, ROOT, Sandbox} from '../support/sandbox.js'

const EVERYTHING = {
  args: [join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
  command: process.execPath,
}

const JAVASCRIPT = `import assert from 'node:assert/strict'
import fs from 'node:fs'

const state = () => ({
  env: {...process.env},
  fs: {...fs},
  globals: Reflect.ownKeys(globalThis),
  listeners: process.eventNames().map((name) => [name, process.listenerCount(name)]),
  methods: [process.cwd, process.emit, JSON.parse, Error.prepareStackTrace, {...console}],
  stackTraceLimit: Error.stackTraceLimit,
})
const before = state()
const {connect} = await import('mcpcli')
assert.deepEqual(state(), before)

const server = await connect('everything')
console.log((await server.callTool('echo', {message: 'hi'})).content[0].text)
await assert.rejects(server.callTool('echo', {message: 7}, {validate: 'full'}), {code: 'INVALID_ARGUMENT'})
await server.close()
assert.deepEqual(state(), before)`

const TYPESCRIPT = `import {connect, type McpcliError, type Renderer, type Tool} from 'mcpcli'

export const renderer: Renderer = ({type}) => type
const server = await connect(${JSON.stringify(EVERYTHING)})
const tools: Tool[] = await server.listTools()
const {content} = await server.callTool('get-sum', {a: 1, b: 2}, {timeout: 20})
const code = await server.callTool('absent').catch((error: McpcliError) => error.code)
console.log(tools.some(({name}) => name === 'echo'), content[0]?.text, code)
await server.close()

// @ts-expect-error A timeout is a number.
export const wrong = () => server.callTool('echo', {}, {timeout: '5s'})`

describe('the packed library', () => {
  let box

  // As npm would lay it out, with only the runtime dependencies in reach. test/package/install.test.js uses npm itself.
  before(function () {
    needs(this, 'npm', 'tar')
    box = new Sandbox()
    const modules = join(box.cwd, 'node_modules')
    mkdirSync(join(modules, 'mcpcli'), {recursive: true})
    execFileSync('tar', ['-xzf', pack(ROOT, box.root), '--strip-components=1', '-C', join(modules, 'mcpcli')])
    for (const name of Object.keys(JSON.parse(readFileSync(join(ROOT, 'package.json'))).dependencies)) {
      mkdirSync(dirname(join(modules, name)), {recursive: true})
      symlinkSync(join(ROOT, 'node_modules', name), join(modules, name), 'junction')
    }
  })
  after(() => box?.dispose())

  const run = (file) => box.launch(process.execPath, [file], {env: {XDG_CACHE_HOME: box.tmp}}).done

  it('calls a real server from JavaScript, and leaves the process as it was', async () => {
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {everything: EVERYTHING}})
    assert.equal(ok(await run(box.write('program.mjs', JAVASCRIPT)), 'Echo: hi\n').stderr, '')
    assert.ok(!readdirSync(box.tmp, {recursive: true}).includes(join('mcpcli', 'code')))
  })

  it('does so from strict TypeScript, with no other package’s types', async () => {
    box.write('typed.mts', TYPESCRIPT)
    const compilerOptions = {module: 'nodenext', skipDefaultLibCheck: true, strict: true, target: 'es2022', types: []}
    typeScript(['--project', box.write('tsconfig.json', {compilerOptions, files: ['typed.mts']})])
    ok(await run('typed.mjs'), 'true The sum of 1 and 2 is 3. UNKNOWN_TOOL\n')
  })
})
