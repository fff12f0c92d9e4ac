// Installs the packed package and its peers under .cache/, and gives them a home of their own.
import {execFileSync, spawn} from 'node:child_process'
import {once} from 'node:events'
import {existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join} from 'node:path'
import {fileURLToPath} from 'node:url'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))
export const SERVER = join(ROOT, 'bench', 'server.cjs')
const FOLDER = join(ROOT, '.cache', 'bench')
const PEERS = {inspector: '@modelcontextprotocol/inspector', mcpc: '@apify/mcpc', mcporter: 'mcporter'}

const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--loglevel=error'], {cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit']})

/** For each client, its name with its version, and the path of its executable. */
export function installClients() {
  mkdirSync(FOLDER, {recursive: true})
  if (!existsSync(join(FOLDER, 'package.json'))) writeFileSync(join(FOLDER, 'package.json'), '{}')
  npm(ROOT, 'run', 'build')
  const tarball = npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', FOLDER).trim().split('\n').at(-1)
  rmSync(join(FOLDER, 'node_modules', 'mcpcli'), {force: true, recursive: true})
  npm(FOLDER, 'install', '--ignore-scripts', `./${tarball}`, ...Object.values(PEERS).map((name) => `${name}@latest`))

  const clients = Object.entries({mcpcli: 'mcpcli', ...PEERS}).map(([key, name]) => {
    const root = join(FOLDER, 'node_modules', name)
    const {bin, version} = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
    return [key, {executable: join(root, bin[key] ?? Object.values(bin)[0]), label: `${name} ${version}`}]
  })
  return Object.fromEntries(clients)
}

export async function createWorkspace() {
  const home = mkdtempSync(join(tmpdir(), 'bench-'))
  // Not the caller's environment: NODE_EXTRA_CA_CERTS alone adds about 30 ms to every start of Node.
  const env = {HOME: home, PATH: `${dirname(process.execPath)}:${process.env.PATH}`, TMPDIR: home}
  const http = spawn(process.execPath, [SERVER, '2', 'http'], {env, stdio: ['ignore', 'pipe', 'inherit']})
  const url = `http://127.0.0.1:${Number(await once(http.stdout, 'data'))}/mcp`
  const write = (name, content) => {
    mkdirSync(dirname(join(home, name)), {recursive: true})
    writeFileSync(join(home, name), typeof content === 'string' ? content : JSON.stringify(content))
    return join(home, name)
  }
  const local = (tools) => ({args: [SERVER, String(tools)], command: process.execPath})
  const mcpServers = {http: {type: 'http', url}, large: local(1000), stdio: local(2)}
  return {
    config: write('config.json', {imports: [], mcpServers}),
    dispose() {
      http.kill()
      rmSync(home, {force: true, recursive: true})
    },
    env,
    home,
    keptConfig: write('kept.json', {imports: [], mcpServers: {stdio: {...local(2), lifecycle: 'keep-alive'}}}),
    write,
  }
}
