// A lock on a file that lasts as long as its holder lives, suspended or not. A lock that runs out with time would let a
// second command spend a refresh token that the first has already sent.
//
// The lock is a folder, and its holder is the process that has the only file in it. That file's name says who it is.
import {randomUUID} from 'node:crypto'
import fs from 'node:fs'
import {hostname, uptime} from 'node:os'
import {basename, dirname, join} from 'node:path'

import {attempt, CliError, hasCode} from '../errors.js'
import {sha256} from '../json/hash.js'
import {sleep} from '../waiting.js'
import {processStat} from './process-stat.js'

export interface Lock {
  /** The holder's own empty file. To rename it over the locked file is to write that, and fails if the lock is lost. */
  draft: string
  release(): void
}

/** Less than a request's default timeout, so that the error names the holder. */
const WAIT_MS = 25_000
/** For a holder that cannot be looked up, on another machine or in another container. It touches its file meanwhile. */
const ABANDONED_MS = 10_000

export async function lockFile(path: string, signal = new AbortController().signal): Promise<Lock> {
  const folder = `${path}.lock`
  const draft = join(folder, [process.pid, startOf(process.pid), machineId(), randomUUID()].join('_'))
  for (let waited = 0; ;) {
    signal.throwIfAborted()
    if (claim(folder, draft)) break
    const [holder] = clearAbandoned(folder)
    if (waited > WAIT_MS) throw stillLocked(path, folder, holder)
    const pause = Math.min(5 + waited / 4, 100) * (0.5 + Math.random())
    await sleep(pause, signal)
    waited += pause
  }
  const touch = (): void => fs.utimesSync(draft, new Date(), new Date())
  const heartbeat = setInterval(() => attempt(touch), ABANDONED_MS / 4).unref()
  return {
    draft,
    release(): void {
      clearInterval(heartbeat)
      withdraw(folder, draft)
    },
  }
}

function claim(folder: string, draft: string): boolean {
  try {
    fs.mkdirSync(folder, 0o700)
  } catch (error) {
    // Windows gives EPERM for a folder that is being deleted.
    const isGoing = hasCode(error, 'EPERM') && fs.readdirSync(dirname(folder)).includes(basename(folder))
    if (isGoing || hasCode(error, 'EEXIST')) return false
    throw error
  }
  let isAlone = false
  try {
    // Someone may have removed the folder while it was empty, and made their own.
    fs.writeFileSync(draft, '', {mode: 0o600})
    isAlone = fs.readdirSync(folder).length === 1
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error
  } finally {
    if (!isAlone) withdraw(folder, draft)
  }
  return isAlone
}

/** A folder that holds someone else's file stays. */
function withdraw(folder: string, file: string): void {
  attempt(() => fs.unlinkSync(file))
  attempt(() => fs.rmdirSync(folder))
}

/** Returns the names of the holders that remain. */
function clearAbandoned(folder: string): string[] {
  const names = attempt(() => fs.readdirSync(folder)) ?? []
  if (names.length === 0 && ageOf(folder) > ABANDONED_MS) attempt(() => fs.rmdirSync(folder))
  const holders = names.filter((name) => isAlive(name, ageOf(join(folder, name))))
  for (const name of names) if (!holders.includes(name)) withdraw(folder, join(folder, name))
  return holders
}

function isAlive(holder: string, ageMs: number): boolean {
  const [pid, start, machine] = holder.split('_')
  if (machine !== machineId()) return ageMs < ABANDONED_MS
  if (start) return start === startOf(Number(pid))
  return ageMs < uptime() * 1000 && attempt(() => process.kill(Number(pid), 0)) === true
}

/** Tells a process from a later one with its number. Empty once it has ended, and where there is no /proc. */
function startOf(pid: number): string {
  const stat = processStat(pid)
  return stat && stat.state !== 'Z' ? String(stat.startTicks) : ''
}

/** The same for processes that can see each other by number. */
function machineId(): string {
  const namespace = attempt(() => fs.readlinkSync('/proc/self/ns/pid'))
  return sha256(`${hostname()} ${namespace}`).slice(0, 8)
}

function ageOf(path: string): number {
  return Date.now() - (attempt(() => fs.statSync(path).mtimeMs) ?? Date.now())
}

function stillLocked(path: string, folder: string, holder = ''): CliError {
  const pid = parseInt(holder)
  const message = `Cannot write ${path}: another mcpcli${pid ? ` (process ${pid})` : ''} is changing it.`
  return new CliError('WRITE_FAILED', message, `If that is suspended, resume it. If it is gone, delete ${folder}.`)
}
