// Installs the packed CLI, and runs test/windows on it with Node for Windows, under Wine. Arguments go to mocha.
// Needs wine and micromamba. Node and Wine's own folder are kept in the cache for the next run.
import {execFileSync, spawn} from 'node:child_process'
import {once} from 'node:events'
import {existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync} from 'node:fs'
import {createServer} from 'node:net'
import {homedir, tmpdir} from 'node:os'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

import which from 'which'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'mcpcli-ci')
const NODE = join(CACHE, 'node-windows')
const WINE_ENV = {
  HOME: homedir(),
  LANG: 'C.UTF-8',
  PATH: process.env.PATH,
  WINEDEBUG: '-all',
  // No offer to download .NET or a browser, no desktop shortcuts, and no debugger that waits after a crash.
  WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=',
  WINEPREFIX: join(CACHE, 'wine'),
}

const onWindows = (path) => `Z:${path.replaceAll('/', '\\')}`

function run(command, args, options) {
  if (!which.sync(command, {nothrow: true})) {
    console.error(`These tests need ${command}, which is not on the PATH.`)
    process.exit(1)
  }
  execFileSync(command, args, {cwd: ROOT, stdio: ['ignore', 'ignore', 'inherit'], ...options})
}

function setUpWindows() {
  mkdirSync(CACHE, {recursive: true})
  const source = ['--platform', 'win-64', '--channel', 'conda-forge', 'nodejs=20']
  if (!existsSync(join(NODE, 'node.exe')))
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', NODE, ...source])
  // This also makes Wine's folder, the first time. Node refuses to run on the version that Wine starts with.
  run('wine', ['winecfg', '-v', 'win10'], {env: WINE_ENV, stdio: 'ignore'})
}

/** Returns the path of the executable. */
function install(folder) {
  const prefix = join(folder, 'Program Files (x86)')
  run('npm', ['pack', '--loglevel=error', '--pack-destination', folder])
  const tarball = join(folder, readdirSync(folder)[0])
  run('npm', ['install', '--global', '--loglevel=error', '--no-audit', '--prefer-offline', '--prefix', prefix, tarball])
  return join(prefix, 'lib', 'node_modules', 'mcpcli', 'bin', 'run.js')
}

/** Node for Windows cannot use the streams that it gets from Linux, so the report comes over a socket. */
async function test(executable) {
  const listener = createServer((socket) => socket.pipe(process.stdout)).listen(0, '127.0.0.1')
  await once(listener, 'listening')
  const mocha = [onWindows(join(ROOT, 'node_modules/mocha/bin/mocha.js')), '--no-config', '--timeout', '120000']
  const words = [...mocha, '--forbid-only', '--fail-zero', 'test/windows/*.windows.js', ...process.argv.slice(2)]
  const relay = [onWindows(join(ROOT, 'scripts/windows/relay.js')), String(listener.address().port), ...words]
  const env = {...WINE_ENV, PACKED_EXECUTABLE: onWindows(executable)}
  const [status] = await once(
    spawn('wine', [join(NODE, 'node.exe'), ...relay], {cwd: ROOT, env, stdio: 'ignore'}),
    'exit',
  )
  listener.close()
  return status ?? 1
}

const folder = mkdtempSync(join(tmpdir(), 'mcpcli-windows-'))
process.on('exit', () => rmSync(folder, {force: true, recursive: true}))
setUpWindows()
process.exitCode = await test(install(folder))
