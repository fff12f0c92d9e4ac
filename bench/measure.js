// Times contestants in turn, round after round, so that a slow moment of the machine hits all alike.
import {spawnSync} from 'node:child_process'
import {existsSync, readFileSync, rmSync} from 'node:fs'
import {join} from 'node:path'

import {ROOT} from './setup.js'

const WARM_UPS = 2

export function runNode({env, home}, args, extraEnv) {
  return spawnSync(process.execPath, args, {
    cwd: home,
    env: {...env, ...extraEnv},
    maxBuffer: 2 ** 30,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 300_000,
  })
}

/** A contestant has `steps` (Node's arguments for each timed command), `isRight(stdout, run)` and perhaps `env` and `after`. */
function runOnce(workspace, {after, env, isRight, steps}, extraEnv) {
  const startedAt = performance.now()
  const run = steps.map((args) => runNode(workspace, args, {...env, ...extraEnv})).at(-1)
  const ms = performance.now() - startedAt
  if (after) runNode(workspace, after)
  const fault = isRight(run.stdout.toString(), run)
    ? undefined
    : `exit ${run.status}, ${run.stdout.length} bytes ${run.stderr.toString().trim().slice(0, 200)}`
  return {fault, ms}
}

/** In a run of its own, since the probe takes time. It is that of the largest of the client's processes. */
function peakMegabytes(workspace, contestant) {
  const file = join(workspace.home, 'peaks')
  runOnce(workspace, contestant, {NODE_OPTIONS: `--require "${join(ROOT, 'bench', 'peak.cjs')}"`})
  const kilobytes = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : []
  rmSync(file, {force: true})
  return Math.max(0, ...kilobytes) / 1024
}

/** For each contestant: its median, its peak memory, and what was wrong with an answer, if anything. */
export function race(workspace, contestants, rounds) {
  const entries = Object.entries(contestants).map(([name, contestant]) => ({contestant, name, runs: []}))
  for (let round = -WARM_UPS; round < rounds; round++)
    for (const {contestant, runs} of entries) {
      const run = runOnce(workspace, contestant)
      if (round >= 0) runs.push(run)
    }
  return entries.map(({contestant, name, runs}) => ({
    fault: runs.find(({fault}) => fault)?.fault,
    megabytes: peakMegabytes(workspace, contestant),
    ms: runs.map(({ms}) => ms).sort((a, b) => a - b)[runs.length >> 1],
    name,
  }))
}
