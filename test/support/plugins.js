// Plugins for tests: small ones written in place, and the examples built and installed as users get them.
import {execFileSync} from 'node:child_process'
import {once} from 'node:events'
import {cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync} from 'node:fs'
import {homedir, tmpdir} from 'node:os'
import {dirname, join} from 'node:path'

import {EXECUTABLE, ok, ROOT} from './sandbox.js'

/** Writes a package and returns its folder. `mcpcli` is its block, less the `apiVersion`. */
export function writePlugin(box, name, mcpcli, files = {}, more = {}) {
  for (const [file, text] of Object.entries(files)) box.write(`${name}/${file}`, text)
  const manifest = {name, version: '1.0.0', type: 'module', oclif: {}, mcpcli: {apiVersion: 1, ...mcpcli}, ...more}
  return dirname(box.write(`${name}/package.json`, manifest))
}

export async function linkPlugin(box, ...description) {
  return ok(await box.run(['plugins', 'link', writePlugin(box, ...description), '--no-install']))
}

/** Lets npm in a sandbox use the registry and the cache of whoever runs the tests. */
export const NPM_ENV = {
  npm_config_cache: join(homedir(), '.npm'),
  npm_config_prefer_offline: 'true',
  npm_config_userconfig: join(homedir(), '.npmrc'),
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(?:npm_config_(?:cache|cafile|registry|userconfig)|node_extra_ca_certs|https?_proxy|no_proxy)$/i.test(name),
    ),
  ),
}

function npm(args, cwd) {
  return execFileSync('npm', [...args, '--loglevel=error'], {cwd, encoding: 'utf8', stdio: 'pipe'}).trim()
}

/** The path of the new tarball. No script runs, so that no build replaces files under other tests. */
export function pack(folder, destination = folder) {
  return join(
    destination,
    npm(['pack', '--ignore-scripts', '--pack-destination', destination], folder).split('\n').at(-1),
  )
}

/** mcpcli, installed from its tarball with `npm install --global` into a temporary prefix. */
export class GlobalCopy {
  prefix = mkdtempSync(join(tmpdir(), 'global-mcpcli-'))
  executable = join(this.prefix, 'bin', 'mcpcli')

  install() {
    const options = ['--global', '--prefix', this.prefix, '--prefer-offline', '--no-audit', '--no-fund']
    npm(['install', ...options, pack(ROOT, this.prefix)], this.prefix)
  }

  /** Compiles a copy of an example against the installed types, and packs it. */
  packExample(name) {
    const folder = join(this.prefix, 'examples', name)
    const isSource = (path) => !/[/\\](?:dist|node_modules)$/.test(path)
    cpSync(join(ROOT, 'examples', name), folder, {filter: isSource, recursive: true})
    mkdirSync(join(folder, 'node_modules'))
    symlinkSync(join(this.prefix, 'lib/node_modules/mcpcli'), join(folder, 'node_modules/mcpcli'))
    for (const library of ['@types', 'csv-parse', 'string-width', 'ws'])
      symlinkSync(join(ROOT, 'node_modules', library), join(folder, 'node_modules', library))
    typeScript(['--project', folder])
    return pack(folder)
  }

  remove() {
    rmSync(this.prefix, {force: true, recursive: true})
  }
}

/** Throws with the compiler's messages. */
export function typeScript(args) {
  try {
    execFileSync(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc'), ...args], {cwd: ROOT})
  } catch (error) {
    throw new Error(String(error.stdout), {cause: error})
  }
}

/** The URL of a stdio server behind a socket of that scheme; see fixtures/socket-bridge.js. */
export async function bridge(box, scheme, {args, command}, env) {
  const child = box.spawn(process.execPath, [join(ROOT, 'test/fixtures/socket-bridge.js'), scheme, command, ...args], {
    env,
  })
  const [port] = await once(child.stdout, 'data')
  return `${scheme}://127.0.0.1:${parseInt(port)}`
}

export const DEMO = {args: [EXECUTABLE, 'demo'], command: process.execPath}
