// 200 calls, eight at a time, a third of them interrupted at random moments: node test/stress/interrupted-calls.js
// Each must end cleanly, and none may leave a process or a temporary file. Build first. SEED=N tries other moments.
import {execFileSync} from 'node:child_process'
import {readdirSync} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'

import fc from 'fast-check'

import {Sandbox} from '../support/sandbox.js'
import {doing} from '../support/transports.js'

const CALLS = 200
const AT_A_TIME = 8
const STATUSES = {SIGHUP: 129, SIGINT: 130, SIGTERM: 143}

const box = new Sandbox()
const run = (_, peer) => peer.sleep(200, 'done')
const [plain, lingering] = [
  await box.puppet(doing(run)),
  await box.puppet(doing(run, {start: () => setInterval(() => {}, 1000)})),
]
const behindShell = (name, {target}) => `sh ${box.write(name, `${target}\ntrue\n`)}`
const TARGETS = [plain.target, behindShell('plain', plain), plain.target, behindShell('lingering', lingering)]

const draw = fc.record({
  share: fc.noBias(fc.integer({max: 1200, min: 0})),
  signal: fc.constantFrom(...Object.keys(STATUSES)),
})
const draws = fc.sample(draw, {numRuns: CALLS, seed: Number(process.env.SEED ?? 1)})
/** How long each target's last whole call took, so that the moments cover a call on any machine. */
const durations = new Map()

/** Resolves to what went wrong, if anything did. */
async function call(index) {
  const target = TARGETS[index % TARGETS.length]
  const {share, signal} = draws[index]
  const isInterrupted = index % 3 === 0
  const startedAt = Date.now()
  const {child, done} = box.start(['call', 't', '-s', target])
  const timer = isInterrupted && setTimeout(() => child.kill(signal), (durations.get(target) ?? 1000) * (share / 1200))
  const {status, stderr, stdout} = await done
  clearTimeout(timer)
  if (!isInterrupted) durations.set(target, Date.now() - startedAt)

  // Before its handlers are set up, the signal itself ends the process.
  const wasStopped = isInterrupted && [signal, STATUSES[signal]].includes(status)
  const isClean = wasStopped
    ? !/fault in mcpcli|\n\s+at /.test(stderr)
    : status === 0 && stdout === 'done\n' && stderr === ''
  if (wasStopped) stopped++
  return isClean ? undefined : `call ${index} ended with ${status}: ${stdout}${stderr}`
}

/** Every command line of the run holds the sandbox's path, also that of a server which never got to say its pid. */
function leftProcesses() {
  const lines = execFileSync('ps', ['-Aww', '-o', 'pid=,args='], {encoding: 'utf8'}).split('\n')
  return lines.filter((line) => line.includes(box.root))
}

/** A call may keep its code cache and the tool names for completion, but no half-written copy of either. */
function leftFiles() {
  const KEPT = /^\.cache(\/mcpcli(\/code(\/call)?|\/completion(\/\w+-tools-\w+)?)?)?$/
  const inHome = readdirSync(box.home, {recursive: true}).filter((path) => !KEPT.test(path))
  return [...readdirSync(box.tmp), ...inHome]
}

const outcomes = []
let [started, stopped] = [0, 0]
try {
  const work = async () => {
    while (started < CALLS) outcomes.push(await call(started++))
  }
  await Promise.all(Array.from({length: AT_A_TIME}, work))
  await sleep(200)
  for (const left of [leftProcesses(), leftFiles()])
    outcomes.push(left.length > 0 ? `left behind:\n${left.join('\n')}` : undefined)
} finally {
  await box.dispose()
}

const faults = outcomes.filter(Boolean)
for (const fault of faults) console.log(fault)
console.log(`${stopped} calls were stopped by their signal.`)
console.log(`${outcomes.length - faults.length} passed, ${faults.length} failed`)
process.exitCode = faults.length > 0 ? 1 : 0
