// Runs the suite's server scenarios against a server, and then through mcpcli serve. Each that passes directly must
// pass through it, and so must those about HTTP itself, which the bridge answers for.
import {execFile, spawn} from 'node:child_process'
import {once} from 'node:events'
import {mkdtempSync, readdirSync, readFileSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

import {SUITE_PROGRAM} from './suite.js'

const EXECUTABLE = fileURLToPath(new URL('../../bin/run.js', import.meta.url))
const SERVER = fileURLToPath(new URL('serve/server.js', import.meta.url))
const ABOUT_HTTP = /^(?:dns-rebinding|http-|server-(?:session|sse|stateless))/

/** `scenarios` are the `{name, revision}` to judge. Yields `{label, hasPassed, log}` for each way to the server. */
export async function* runServerScenarios(node, scenarios) {
  if (scenarios.length === 0) return
  const home = mkdtempSync(join(tmpdir(), 'conformance-'))
  const children = []
  const start = async (...args) => {
    const child = spawn(process.execPath, args, {
      env: {HOME: home, PATH: process.env.PATH},
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    const closed = once(child, 'close')
    children.push({child, closed})
    const [url] = await Promise.race([once(child.stdout, 'data'), closed])
    if (!Buffer.isBuffer(url)) throw new Error(`${args.join(' ')} did not start.`)
    return String(url).trim()
  }

  try {
    const direct = await start(SERVER, 'http')
    const bridges = {
      HTTP: await start(EXECUTABLE, 'serve', '-s', direct, '--port', '0'),
      stdio: await start(EXECUTABLE, 'serve', '-s', SERVER, '--port', '0'),
    }
    for (const revision of new Set(scenarios.map((scenario) => scenario.revision))) {
      const baseline = await faultsByScenario(node, direct, revision, home)
      const required = scenarios.filter(
        (scenario) =>
          scenario.revision === revision &&
          (ABOUT_HTTP.test(scenario.name) || baseline.get(scenario.name)?.length === 0),
      )
      for (const {name} of scenarios.filter((one) => one.revision === revision && !required.includes(one)))
        console.log(`skip  ${revision}  ${name}: the server fails it directly`)
      for (const [way, url] of Object.entries(bridges)) {
        const results = await faultsByScenario(node, url, revision, home)
        for (const {name} of required) {
          const faults = results.get(name) ?? ['It was not run.']
          yield {
            hasPassed: faults.length === 0,
            label: `${revision}  ${name}, through serve to ${way}`,
            log: faults.join('\n'),
          }
        }
      }
    }
  } finally {
    for (const {child} of children.toReversed()) child.kill()
    await Promise.all(children.map(({closed}) => closed))
    rmSync(home, {force: true, recursive: true})
  }
}

/** A warning counts as a fault, and so does making no check. */
async function faultsByScenario(node, url, revision, home) {
  const folder = mkdtempSync(join(home, 'results-'))
  const args = [SUITE_PROGRAM, 'server', '--url', url, '--suite', 'all', '--spec-version', revision, '-o', folder]
  await new Promise((resolve) => execFile(node, args, {maxBuffer: 2 ** 26}, resolve))
  const results = readdirSync(folder).map((run) => {
    const checks = JSON.parse(readFileSync(join(folder, run, 'checks.json'), 'utf8'))
    const faults = checks.filter(({status}) => status === 'FAILURE' || status === 'WARNING')
    const lines = faults.map(({errorMessage, id}) => `${id}: ${errorMessage}`)
    if (!checks.some(({status}) => status === 'SUCCESS')) lines.push('No check succeeded.')
    // The folder is named server-SCENARIO-TIME.
    return [run.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ''), lines]
  })
  return new Map(results)
}
