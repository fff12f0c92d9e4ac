// Ends the kept servers that a user names.
import {readFileSync, rmSync} from 'node:fs'

import {IS_WINDOWS} from '../environment.js'
import {CliError, hasCode, messageOf} from '../errors.js'
import type {Context} from '../terminal/context.js'
import {sleep} from '../waiting.js'
import {type Address, addressPaths, readRecord, runtimeFolder} from './address.js'
import {isListening} from './connect.js'
import {silentKeeper} from './forward.js'
import {type Label, readMarks, removeMark} from './marks.js'
import {answersIn, askAll, listKept, silentIn} from './queries.js'

export interface Chooser {
  cwd: string
  /** Where this folder's command would find and start the server of that name. Undefined when it would fail. */
  locate(name: string): Promise<Pick<Label, 'config' | 'cwd'> | undefined>
  session?: string
}

const KILLED_MS = 1000
const POLL_MS = 10

/** An id, else a session's name, else a server's: the copies of it that a command would reach from this folder. */
export async function choose(word: string, labels: Label[], chooser: Chooser): Promise<Label[]> {
  const named = labels.filter(({id, session}) => id === word || session === word)
  if (named.length > 0) return named
  const copies = labels.filter(({server, session}) => server === word && session === chooser.session)
  const isOwn = ({startedIn}: Label): boolean => startedIn === chooser.cwd
  const here = copies.every(isOwn) ? undefined : await chooser.locate(word)
  const isReached = ({config, cwd, session}: Label): boolean =>
    here !== undefined && config === here.config && (session !== undefined || cwd === here.cwd)
  return copies.filter((label) => isOwn(label) || isReached(label))
}

/** Ends what the words name, or with none everything. A word that names nothing fails after the rest has ended. */
export async function stopKept(words: string[], chooser: Chooser, {env, stderr}: Context): Promise<void> {
  const folder = runtimeFolder(env)
  const isAll = words.length === 0
  const replies = await listKept(env)
  const rows = answersIn(replies)
  const silent = silentIn(replies)
  // Marks also tell of servers that have ended by themselves, and of those in a process that does not answer.
  const marks = readMarks(folder)
  const labels = [...rows, ...marks]

  const ids = new Set(isAll ? labels.map(({id}) => id) : [])
  const failures: CliError[] = []
  for (const word of words.filter((word) => !silent.some(({id}) => id === word))) {
    const chosen = await choose(word, labels, chooser)
    if (chosen.length === 0) failures.push(unknown(word, rows))
    for (const {id} of chosen) ids.add(id)
  }

  const stopped = rows.filter(({id}) => ids.has(id)).map(({id, server}) => `${server} (${id})`)
  const answering = replies.filter(({answer}) => answer).map(({address}) => address)
  const stops = await askAll(answering, {ids: isAll ? undefined : [...ids], type: 'stop'})
  for (const address of [...silent, ...silentIn(stops)]) {
    const inside = marks.filter(({ending, socket}) => !ending && socket === address.socket).map(({id}) => id)
    const isWanted = inside.some((id) => ids.has(id))
    if (isAll || words.includes(address.id) || (isWanted && inside.every((id) => ids.has(id)))) {
      await kill(address, folder)
      stopped.push(`the keep-alive process ${address.id}, which did not answer`)
      for (const id of inside) ids.add(id)
    } else if (isWanted) {
      failures.unshift(silentKeeper(address))
      for (const id of inside) ids.delete(id)
    }
  }

  for (const mark of marks) if (ids.has(mark.id)) removeMark(mark)
  if (stopped.length > 0) stderr.line(`Stopped ${stopped.join(', ')}.`)
  if (failures[0]) throw failures[0]
}

/** Its watchdog then ends its servers. */
async function kill(address: Address, folder: string): Promise<void> {
  const {id, pid, socket} = address
  try {
    // In another container that shares the folder, the number is some other process's.
    if (process.platform === 'linux' && !readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('\0sessions\0serve\0'))
      throw new Error('that number is another program’s here')
    process.kill(pid, 'SIGKILL')
    for (let waited = 0; await isListening(socket); waited += POLL_MS) {
      if (waited >= KILLED_MS) throw new Error('it is still there')
      await sleep(POLL_MS)
    }
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH') && !(await isListening(socket))) return
    const message = `The keep-alive process ${id} (pid ${pid}) does not answer, and could not be ended: ${messageOf(error)}.`
    throw new CliError('TIMEOUT', message, 'End it from where it was started.')
  }
  const own = addressPaths(folder).filter((path) => readRecord<Address>(path)?.id === id)
  for (const path of IS_WINDOWS ? own : [...own, socket]) rmSync(path, {force: true})
}

function unknown(word: string, rows: Label[]): CliError {
  const others = rows.filter(({server}) => server === word)
  const message =
    others.length > 0
      ? `${word} is kept only for another folder or session.`
      : `No kept server has the id, session or name ${word}.`
  const next = others.length === 1 ? `End that copy with: mcpcli sessions stop ${others[0]!.id}` : undefined
  return new CliError('UNKNOWN_SERVER', message, next ?? 'See what is kept with: mcpcli sessions list')
}
