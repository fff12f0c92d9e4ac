// Runs the official suite against the built mcpcli: npm run conformance [-- WORD...]
// With words, it runs only the scenarios whose revision or name holds one of them. --client and --server choose a side.
import {execFile, execFileSync} from 'node:child_process'
import {availableParallelism} from 'node:os'
import {fileURLToPath} from 'node:url'

import {runServerScenarios} from './serve.js'
import {findSuiteNode, installSuite, listScenarios, SUITE_PROGRAM} from './suite.js'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const REVISIONS = ['2026-07-28', '2025-11-25']

const labelOf = ({name, revision = 'any'}) => `${revision.padEnd(10)}  ${name}`

/** One at a time, the suite also fails a scenario for a warning, or for a client that ends badly. */
function runScenario(node, {name, revision}) {
  const args = [
    ...['--import', './scripts/conformance/loopback.js', SUITE_PROGRAM, 'client'],
    // The suite gives this line to a shell. mcpcli runs on the Node that runs this script, not on the suite's.
    ...['--command', `"${process.execPath}" scripts/conformance/driver.js`],
    ...['--scenario', name, '--timeout', '90000'],
    ...(revision ? ['--spec-version', revision] : []),
  ]
  return new Promise((resolve) =>
    execFile(node, args, {cwd: ROOT, maxBuffer: 2 ** 26}, (error, stdout, stderr) =>
      // A scenario that was skipped, or made no check, also ends with status 0.
      resolve({hasPassed: !error && /^Passed: [1-9]/m.test(stderr), log: stdout + stderr}),
    ),
  )
}

async function main(words) {
  installSuite()
  const node = findSuiteNode()
  execFileSync(process.execPath, ['scripts/build.js'], {cwd: ROOT, stdio: 'inherit'})
  const chosen = (side) =>
    listScenarios(node, side, REVISIONS).filter(
      (scenario) =>
        words.length === 0 || words.some((word) => word === `--${side}` || labelOf(scenario).includes(word)),
    )
  // The server scenarios with no revision are of extensions, which the server behind the bridge lacks.
  const [queue, served] = [chosen('client'), chosen('server').filter(({revision}) => revision)]
  if (queue.length + served.length === 0) throw new Error(`No scenario matches ${words.join(' or ')}.`)

  const count = (all) => new Set(all.map(({name}) => name)).size
  const scenarios = `${count(queue)} client and ${count(served)} server scenarios`
  let [passed, failed] = [0, 0]
  const report = ({hasPassed, label, log}) => {
    if (hasPassed) passed++
    else failed++
    console.log(hasPassed ? `pass  ${label}` : `FAIL  ${label}\n${log}`)
  }
  const work = async () => {
    for (let scenario; (scenario = queue.shift());)
      report({label: labelOf(scenario), ...(await runScenario(node, scenario))})
  }
  await Promise.all(Array.from({length: availableParallelism()}, work))
  for await (const run of runServerScenarios(node, served)) report(run)
  console.log(`${scenarios} in ${passed + failed} runs: ${passed} passed, ${failed} failed`)
  return failed
}

try {
  process.exitCode = (await main(process.argv.slice(2))) > 0 ? 1 : 0
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
}
