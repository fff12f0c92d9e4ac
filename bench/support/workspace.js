// An empty home folder for one part, and the processes that run in it.
import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join} from 'node:path'

import {ROOT} from './install.js'

export const SERVER = join(ROOT, 'bench', 'server.cjs')

/** A config entry for the benchmark's server, with this many tools. */
export const local = (tools = 2, ...more) => ({args: [SERVER, String(tools), ...more], command: process.execPath})

export class Workspace {
  home = mkdtempSync(join(tmpdir(), 'bench-'))
  // Not the caller's environment: NODE_EXTRA_CA_CERTS alone adds about 30 ms to every start of Node.
  env = {
    HOME: this.home,
    MCP_INSPECTOR_SECRET_STORE: 'file',
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    TMPDIR: this.home,
  }
  #cleanUps = []
  #configs = 0

  /** An object is written as JSON. Returns the path. */
  write(name, content) {
    const path = join(this.home, name)
    mkdirSync(dirname(path), {recursive: true})
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content))
    return path
  }

  /** A config file that every client reads. */
  config(mcpServers) {
    return this.write(`config-${this.#configs++}.json`, {imports: [], mcpServers})
  }

  /** Runs Node to its end. `onOutput` is called for each piece of stdout. */
  async run(args, {env, onOutput} = {}) {
    const options = {cwd: this.home, env: {...this.env, ...env}, stdio: ['ignore', 'pipe', 'pipe'], timeout: 120_000}
    const [out, err] = [[], []]
    const startedAt = performance.now()
    const child = spawn(process.execPath, args, options)
    child.stdout.on('data', (chunk) => (out.push(chunk), onOutput?.()))
    child.stderr.on('data', (chunk) => err.push(chunk))
    const [status] = await once(child, 'close')
    const ms = performance.now() - startedAt
    return {ms, status, stderr: Buffer.concat(err).toString(), stdout: Buffer.concat(out).toString()}
  }

  /** Like `run`, for a step that only prepares a race. */
  async prepare(args, options) {
    const {status, stderr} = await this.run(args, options)
    if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}: ${stderr}`)
  }

  /** Starts the server in one of its HTTP modes, and resolves to its port. */
  async serve(mode) {
    const server = spawn(process.execPath, [SERVER, '2', mode], {env: this.env, stdio: ['ignore', 'pipe', 'inherit']})
    this.defer(() => server.kill())
    return Number(await once(server.stdout, 'data'))
  }

  /** Runs when the part ends, the last first. */
  defer(cleanUp) {
    this.#cleanUps.unshift(cleanUp)
  }

  async dispose() {
    for (const cleanUp of this.#cleanUps) await cleanUp()
    rmSync(this.home, {force: true, maxRetries: 5, recursive: true})
  }
}

export const hosted = (port) => ({type: 'http', url: `http://127.0.0.1:${port}/mcp`})
