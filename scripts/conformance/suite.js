// Installs the official suite under .cache/, and finds a Node that can run it.
import {execFileSync} from 'node:child_process'
import {existsSync, mkdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

import spawn from 'cross-spawn'
import which from 'which'

const PACKAGE = '@modelcontextprotocol/conformance'
const VERSION = '0.2.0-alpha.12'
const OLDEST_NODE = 22
const CACHE = fileURLToPath(new URL('../../.cache/conformance', import.meta.url))
const SUITE = join(CACHE, 'node_modules', PACKAGE)

export const SUITE_PROGRAM = join(SUITE, 'dist', 'index.js')

export function installSuite() {
  const manifest = join(SUITE, 'package.json')
  if (existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === VERSION) return
  mkdirSync(CACHE, {recursive: true})
  const quietly = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  install('npm', ['install', '--prefix', CACHE, ...quietly, `${PACKAGE}@${VERSION}`])
}

export function findSuiteNode() {
  const given = process.env.CONFORMANCE_NODE
  const node = given || process.execPath
  if (parseInt(execFileSync(node, ['-p', 'process.versions.node'], {encoding: 'utf8'})) >= OLDEST_NODE) return node
  const prefix = join(CACHE, 'node')
  const fetched = join(prefix, 'bin', 'node')
  if (!given && existsSync(fetched)) return fetched
  if (given || !which.sync('micromamba', {nothrow: true}))
    throw new Error(
      `The suite needs Node ${OLDEST_NODE} or later. Point CONFORMANCE_NODE at one, or install micromamba.`,
    )
  install('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', 'nodejs=24'])
  return fetched
}

/** Every scenario of the side, `client` or `server`, once for each of `revisions` that it applies to, or else once with no revision. */
export function listScenarios(node, side, revisions) {
  const text = execFileSync(node, [SUITE_PROGRAM, 'list', `--${side}`], {encoding: 'utf8'})
  return [...text.matchAll(/^ +- (\S+)(.*)/gm)].flatMap(([, name, labels]) => {
    const runs = revisions.filter((revision) => labels.includes(revision)).map((revision) => ({name, revision}))
    return runs.length > 0 ? runs : [{name}]
  })
}

function install(command, args) {
  console.error(`Running ${command} ${args.join(' ')}`)
  if (spawn.sync(command, args, {stdio: ['ignore', 2, 2]}).status !== 0) throw new Error(`${command} failed.`)
}
