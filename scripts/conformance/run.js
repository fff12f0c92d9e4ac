// Runs the official client suite against the built mcpcli: npm run conformance [-- WORD...]
// With words, it runs only the scenarios whose revision or name holds one of them.
import {execFile, execFileSync} from 'node:child_process'
import {availableParallelism} from 'node:os'
import {fileURLToPath} from 'node:url'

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
  const queue = listScenarios(node, REVISIONS).filter(
    (scenario) => words.length === 0 || words.some((word) => labelOf(scenario).includes(word)),
  )
  if (queue.length === 0) throw new Error(`No scenario matches ${words.join(' or ')}.`)

  const scenarios = new Set(queue.map(({name}) => name)).size
  let [passed, failed] = [0, 0]
  const work = async () => {
    for (let scenario; (scenario = queue.shift());) {
      const {hasPassed, log} = await runScenario(node, scenario)
      if (hasPassed) passed++
      else failed++
      console.log(hasPassed ? `pass  ${labelOf(scenario)}` : `FAIL  ${labelOf(scenario)}\n${log}`)
    }
  }
  await Promise.all(Array.from({length: availableParallelism()}, work))
  console.log(`${scenarios} scenarios in ${passed + failed} runs: ${passed} passed, ${failed} failed`)
  return failed
}

try {
  process.exitCode = (await main(process.argv.slice(2))) > 0 ? 1 : 0
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
}
