import assert from 'node:assert/strict'
import {spawnSync} from 'node:child_process'
import {readFileSync} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'

import which from 'which'

/** A zombie, which a container's first process may never reap, does not count. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0)
  } catch {
    return false
  }
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], {encoding: 'utf8'}).stdout ?? 'R')
}

/**
 * For a process that may have ended, and whose number may be another's by now: `mark` is text in its environment.
 * Returns whether it was still there.
 */
export function killIfThere(pid, mark) {
  try {
    const isOurs = process.platform !== 'linux' || readFileSync(`/proc/${pid}/environ`, 'utf8').includes(mark)
    return isOurs && process.kill(pid, 'SIGKILL')
  } catch (error) {
    if (['EACCES', 'ENOENT', 'ESRCH'].includes(error.code)) return false
    throw error
  }
}

/** Resolves to the first truthy value of `check`. */
export async function until(check, what = String(check), limitMs = 20_000) {
  for (const deadline = Date.now() + limitMs; ; await sleep(10)) {
    const value = await check()
    if (value) return value
    assert.ok(Date.now() < deadline, `Gave up waiting for ${typeof what === 'function' ? what() : what}`)
  }
}

/** Skips the test, visibly, when a program is missing. In CI that is a failure. Returns the first one's path. */
export function needs(test, ...programs) {
  // BSD's `script` takes other options.
  const isUsable = (program) =>
    which.sync(program, {nothrow: true}) && (program !== 'script' || process.platform === 'linux')
  const missing = programs.filter((program) => !isUsable(program))
  if (missing.length === 0) return which.sync(programs[0])
  assert.ok(!process.env.CI, `CI must install ${missing.join(', ')}`)
  if (test.test) test.test.title += ` (needs ${missing.join(', ')})`
  return test.skip()
}
