// A home and a working folder for one test, in which it runs the built executable.
import assert from 'node:assert/strict'
import {spawn} from 'node:child_process'
import {createHash} from 'node:crypto'
import {once} from 'node:events'
import {mkdirSync, mkdtempSync, readdirSync, realpathSync, symlinkSync, writeFileSync} from 'node:fs'
import {rm} from 'node:fs/promises'
import {tmpdir} from 'node:os'
import {dirname, join} from 'node:path'
import {fileURLToPath} from 'node:url'

import {killIfThere, until} from './processes.js'
import {PUPPET, Puppet, toSource} from './puppet.js'
import {Terminal} from './terminal.js'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const EXECUTABLE = join(ROOT, 'bin', 'run.js')

// With a code cache of its own, each sandbox would compile the bundle again, which doubles the time of a run.
const CODE_CACHE = join(tmpdir(), `code-cache-mcpcli-${createHash('sha256').update(ROOT).digest('hex').slice(0, 12)}`)
mkdirSync(CODE_CACHE, {mode: 0o700, recursive: true})

export class Sandbox {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'mcpcli-')))
  home = join(this.root, 'home')
  cwd = join(this.root, 'work')
  tmp = join(this.root, 'tmp')
  env = {
    HOME: this.home,
    LANG: 'C.UTF-8',
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    TERM: 'xterm',
    TMPDIR: this.tmp,
  }
  /** A link to the code cache that all sandboxes share. Remove it to start cold. */
  codeCache = join(this.home, '.cache', 'mcpcli', 'code')
  /** Another one may be set, such as an installed copy. */
  executable = EXECUTABLE
  #children = []
  #puppets = []

  constructor(env) {
    for (const folder of [this.home, this.cwd, this.tmp]) mkdirSync(folder)
    mkdirSync(dirname(this.codeCache), {mode: 0o700, recursive: true})
    // Wine cannot make links.
    if (process.platform !== 'win32') symlinkSync(CODE_CACHE, this.codeCache)
    Object.assign(this.env, env)
  }

  /** Writes a file in the working folder, or in home for `~/…`. An object is written as JSON. */
  write(name, content, mode) {
    const path = name.startsWith('~/') ? join(this.home, name.slice(2)) : join(this.cwd, name)
    mkdirSync(dirname(path), {recursive: true})
    writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content), {
      mode,
    })
    return path
  }

  /** A scripted server; see fixtures/puppet.js. One on `http` or `sse` is listening when this resolves. */
  async puppet(script, transport = 'stdio') {
    const puppet = new Puppet(join(this.root, `puppet-${this.#puppets.length}.mjs`))
    this.#puppets.push(puppet)
    // tsx wraps each named function inside a script's own in a call of __name.
    writeFileSync(puppet.path, `const __name = (named) => named\nexport default ${toSource(script)}`)
    if (transport === 'stdio') return puppet
    const [port] = await once(this.spawn(process.execPath, [PUPPET, puppet.path, transport]).stdout, 'data')
    puppet.target = `http://127.0.0.1:${Number(port)}/mcp`
    puppet.entry = {url: puppet.target}
    return puppet
  }

  /** A process that ends with the test. */
  spawn(command, args, {env, ...options} = {}) {
    const child = spawn(command, args, {cwd: this.cwd, env: {...this.env, ...env}, ...options})
    this.#children.push(child)
    return child
  }

  /** Starts a program. `done` resolves to `{status, stdout, stderr, bytes}`. `stdin: null` leaves its input open. */
  launch(command, args, {stdin = '', ...options} = {}) {
    const child = this.spawn(command, args, options)
    const [out, err] = [[], []]
    child.stdin?.on('error', () => {})
    if (stdin !== null) child.stdin?.end(stdin)
    child.stdout?.on('data', (chunk) => out.push(chunk))
    child.stderr?.on('data', (chunk) => err.push(chunk))
    const output = () => {
      const bytes = Buffer.concat(out)
      return {bytes, stderr: Buffer.concat(err).toString(), stdout: bytes.toString()}
    }
    return {child, done: once(child, 'close').then(([code, signal]) => ({status: code ?? signal, ...output()})), output}
  }

  start(args, options) {
    return this.launch(process.execPath, [this.executable, ...args], options)
  }

  run(args, options) {
    return this.start(args, options).done
  }

  /** Calls the tool `t` of a puppet. */
  call(puppet, args = [], options) {
    return this.run(['call', 't', '-s', puppet.target, ...args], options)
  }

  /** Runs mcpcli in a real pseudo-terminal. Call `needs(this, 'script')` first. */
  terminal(args, options) {
    return new Terminal(this, [process.execPath, this.executable, ...args], options)
  }

  async dispose() {
    if (readdirSync(this.tmp).some((name) => name.startsWith('mcpcli-'))) await this.run(['sessions', 'stop', '--all'])
    for (const child of this.#children) child.kill('SIGKILL')
    for (const pid of this.#puppets.flatMap(({pids}) => pids)) killIfThere(pid, this.root)
    // A background process may still be writing there.
    const remove = () =>
      rm(this.root, {force: true, recursive: true}).then(
        () => true,
        () => false,
      )
    await until(remove, `${this.root} to be removed`)
  }
}

/** Like mocha's `it`, and the test gets a sandbox. `this` is mocha's context. */
export function scenario(title, test, env) {
  it(title, async function () {
    const box = new Sandbox(env)
    try {
      await test.call(this, box)
    } finally {
      await box.dispose()
    }
  })
}

/** Asserts success, and the exact stdout or a pattern in it. */
export function ok(run, stdout) {
  assert.equal(run.status, 0, `exit ${run.status}\n${run.stderr.slice(0, 2000)}`)
  if (stdout instanceof RegExp) assert.match(run.stdout, stdout)
  else if (stdout !== undefined) assert.equal(run.stdout, stdout)
  return run
}

/** Asserts a clean failure: the status, the message, an empty stdout and no stack trace. */
export function failed(run, message, status = 1) {
  assert.match(run.stderr, message)
  assert.equal(run.status, status, run.stderr.slice(0, 2000))
  assert.equal(run.stdout, '')
  assert.doesNotMatch(run.stderr, /\n\s+at .+:\d+|fault in mcpcli/)
  return run
}

export function json(run) {
  return JSON.parse(ok(run).stdout)
}
