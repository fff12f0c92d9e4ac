// Installs the packed package and its peers under .cache/bench, each when a part first asks for it.
import {execFileSync} from 'node:child_process'
import {existsSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const OURS = join(ROOT, '.cache', 'bench', 'ours')
const PEERS = join(ROOT, '.cache', 'bench', 'peers')

/** Each runs on Node 20. */
const VERSIONS = {
  '@apify/mcpc': '0.2.6',
  '@modelcontextprotocol/inspector': '2.19.0',
  'mcp-proxy': '6.11.8',
  'mcp-remote': '0.18.3',
  mcporter: '0.12.3',
  supergateway: '4.0.0',
}

export const installed = new Map()

const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--loglevel=error'], {cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit']})

function manifestOf(folder, name) {
  const path = join(folder, 'node_modules', name, 'package.json')
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined
}

function install(folder, ...packages) {
  mkdirSync(folder, {recursive: true})
  if (!existsSync(join(folder, 'package.json'))) writeFileSync(join(folder, 'package.json'), '{}')
  npm(folder, 'install', '--ignore-scripts', '--no-audit', '--prefer-offline', '--save-exact', ...packages)
}

function installOurs() {
  mkdirSync(OURS, {recursive: true})
  npm(ROOT, 'run', 'build')
  const tarball = npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', OURS).trim().split('\n').at(-1)
  rmSync(join(OURS, 'node_modules', 'mcpcli'), {force: true, recursive: true})
  install(OURS, `./${tarball}`)
}

/** The path of a package's executable. */
export function executableOf(name, command) {
  const folder = name === 'mcpcli' ? OURS : PEERS
  if (!installed.has(name)) {
    if (name === 'mcpcli') installOurs()
    else if (!VERSIONS[name]) throw new Error(`${name} needs a version in bench/support/install.js.`)
    else if (manifestOf(folder, name)?.version !== VERSIONS[name]) install(folder, `${name}@${VERSIONS[name]}`)
    const {bin, version} = manifestOf(folder, name)
    installed.set(name, {bin, label: `${name} ${version}`})
  }
  const {bin} = installed.get(name)
  return join(folder, 'node_modules', name, bin[command] ?? bin)
}
