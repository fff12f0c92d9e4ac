// Times contestants in turn, round after round, so that a slow moment of the machine hits all alike.
// A contestant has `steps` (Node's arguments for each timed command), `isRight(stdout, run)`, and perhaps `env`,
// `after` (a command that is not timed) and `isWarm` (it has no cache to fill). Ours have names that start with "mcpcli".
import {existsSync, readFileSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 21)
/** A slow contestant sits out some rounds, so as to take about this long for each round of the race. */
const MS_PER_ROUND = 250
const FEWEST_RUNS = 3
const PEAK_PROBE = fileURLToPath(new URL('peak.cjs', import.meta.url))

const isOurs = (name) => name.startsWith('mcpcli')

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

async function runOnce(workspace, {after, env, isRight, steps}, extraEnv) {
  let ms = 0
  let run
  for (const args of steps) ms += (run = await workspace.run(args, {env: {...env, ...extraEnv}})).ms
  if (after) await workspace.run(after)
  const fault = `exit ${run.status}, ${run.stdout.length} characters ${run.stderr.trim().slice(0, 200)}`
  return {fault: isRight(run.stdout, run) ? undefined : fault, ms}
}

/** One run with a probe, which takes time. `megabytes` is the peak memory of the client's largest process. */
export async function probe(workspace, contestant) {
  const file = join(workspace.home, 'peaks')
  rmSync(file, {force: true})
  const run = await runOnce(workspace, contestant, {NODE_OPTIONS: `--require "${PEAK_PROBE}"`})
  const kilobytes = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : []
  return {...run, megabytes: Math.max(0, ...kilobytes) / 1024}
}

/** Prints the race. Resolves to each contestant's median `ms` and `megabytes` by its name, and `fastestPeer`'s time. */
export async function race(workspace, title, contestants, rounds = ROUNDS) {
  const entries = []
  for (const [name, contestant] of Object.entries(contestants)) {
    // Our code cache settles in two runs. The probe is everybody's last warm-up.
    if (isOurs(name) && !contestant.isWarm) for (let run = 0; run < 2; run++) await runOnce(workspace, contestant)
    const {megabytes, ms} = await probe(workspace, contestant)
    const count = Math.min(rounds, Math.max(FEWEST_RUNS, Math.ceil((rounds * MS_PER_ROUND) / ms) | 1))
    entries.push({contestant, count, megabytes, name, runs: []})
  }
  for (let round = 1; round <= rounds; round++)
    for (const {contestant, count, runs} of entries)
      if (runs.length < Math.round((round * count) / rounds)) runs.push(await runOnce(workspace, contestant))

  console.log(`\n${title}`)
  const results = {fastestPeer: Infinity}
  for (const {megabytes, name, runs} of entries) {
    const ms = median(runs.map((run) => run.ms))
    const fault = runs.find((run) => run.fault)?.fault
    const figures = `${ms.toFixed(0).padStart(6)} ms${megabytes.toFixed(0).padStart(6)} MB${String(runs.length).padStart(4)} runs`
    console.log(`  ${name.padEnd(30)}${figures}${fault ? `  WRONG ANSWER: ${fault}` : ''}`)
    // The time of a wrong answer meets no target.
    results[name] = {megabytes, ms: fault ? NaN : ms}
    if (fault && isOurs(name)) process.exitCode = 1
    if (!fault && !isOurs(name) && name !== 'bare node') results.fastestPeer = Math.min(results.fastestPeer, ms)
  }
  return results
}

/** Prints a figure beside its target. A miss makes the exit status 1. */
export function judge(what, figure, {atLeast = 0, atMost = Infinity}) {
  const isMet = figure > 0 && figure >= atLeast && figure <= atMost
  const shown = (number) => (Number.isInteger(number) ? number : number.toFixed(2))
  const target = atLeast ? `≥ ${shown(atLeast)}` : `≤ ${shown(atMost)}`
  console.log(`  ${what}: ${shown(figure)} (target ${target}) ${isMet ? 'met' : 'MISSED'}`)
  if (!isMet) process.exitCode = 1
}
