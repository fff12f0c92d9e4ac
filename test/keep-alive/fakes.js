// Callers, servers and pools in memory.
import {mkdirSync, mkdtempSync, realpathSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {Readable} from 'node:stream'

import {runtimeFolder} from '../../src/keep-alive/address.ts'
import {applyOverrides} from '../../src/servers/server.ts'
import {Context} from '../../src/terminal/context.ts'

/** What it is sent collects in `stdout.text` and `stderr.text`. */
export function fakeCaller({cwd = '/', env = {}, files = {}} = {}) {
  const sink = () => {
    const self = {columns: 80, isTerminal: false, text: '', write: async (data) => void (self.text += data)}
    return self
  }
  const stdin = Readable.from([Buffer.from(files['-'] ?? '')])
  return {
    cwd,
    env,
    open: (path) => (path === '-' ? stdin : Readable.from([Buffer.from(files[path].shift())])),
    peekStdin: async () => (files['-'] ? 'waiting' : 'ended'),
    stderr: sink(),
    stdin: () => stdin,
    stdinIsTerminal: () => false,
    stdout: sink(),
  }
}

export function targetOf(described, flags, place) {
  const server = applyOverrides({isKnown: true, name: 'mine', ...described}, flags, place)
  return {env: place.env, server, transports: []}
}

/** A temporary folder for each test of the enclosing suite, with a runtime folder in it. */
export function usePlace() {
  const place = {
    context: ({cwd = place.root, env} = {}) => new Context(fakeCaller({cwd, env: {...place.env, ...env}})),
  }
  beforeEach(() => {
    place.root = realpathSync(mkdtempSync(join(tmpdir(), 'mcpcli-')))
    place.env = {XDG_RUNTIME_DIR: place.root}
    place.folder = runtimeFolder(place.env)
    mkdirSync(place.folder, {mode: 0o700})
  })
  afterEach(() => rmSync(place.root, {force: true, recursive: true}))
  return place
}
