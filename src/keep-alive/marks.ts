// A file for each kept server, which outlasts it. From these a later command learns that the state it may count on is
// gone, or is in a copy that it is not using.
import {closeSync, openSync, rmSync} from 'node:fs'
import {join} from 'node:path'

import {attempt} from '../errors.js'
import {statsOf} from '../files/stats.js'
import type {Server} from '../servers/server.js'
import type {Context} from '../terminal/context.js'
import {quoteWord} from '../text/command-line.js'
import {pathsIn, readRecord, runtimeFolder, writeRecord} from './address.js'
import {shortHash} from './hash.js'

/** What tells a user which copy of which server this is. */
export interface Label {
  config?: string
  cwd?: string
  id: string
  server: string
  session?: string
  /** The folder of the command that started it. */
  startedIn: string
}

export interface Mark extends Label {
  /** Why the server ended, as a sentence. A killed process has no time to write it. */
  ending?: string
  path: string
  /** The socket of its keep-alive process. */
  socket: string
}

const SUFFIX = '.server'
const REMEMBERED_MS = 24 * 3600 * 1000
export const KEEPER_ENDED = 'The keep-alive process had ended.'

export function markPath(folder: string, server: Server, id: string): string {
  return join(folder, `${prefixOf(server)}${id}${SUFFIX}`)
}

export function writeMark(mark: Mark): void {
  // Without its mark a server still works.
  attempt(() => writeRecord(mark.path, mark))
}

export function removeMark(mark: Mark): void {
  attempt(() => rmSync(mark.path))
  rearm(mark)
}

/** The next command that starts a fresh copy of this server is warned again that a kept one exists. */
export function rearm({path}: Mark): void {
  if (statsOf(`${path}.told`)) attempt(() => rmSync(`${path}.told`))
}

export function readMarks(folder: string, prefix = ''): Mark[] {
  const paths = pathsIn(folder, (name) => name.startsWith(prefix) && name.endsWith(SUFFIX))
  return paths.flatMap((path) => readRecord<Mark>(path) ?? [])
}

/** Removes old marks, and starts the clock of those that a killed process left. */
export async function tidyMarks(folder: string): Promise<void> {
  for (const mark of readMarks(folder)) {
    if (isOld(mark)) removeMark(mark)
    else if (!mark.ending && (await endingOf(mark))) writeMark({...mark, ending: KEEPER_ENDED})
  }
}

/** Says, once, that an earlier copy has ended. Resolves to whether there was one. */
export async function explainLoss(server: Server, session: string | undefined, context: Context): Promise<boolean> {
  let reason: string | undefined
  for (const mark of marksOf(server, context)) {
    const ending = mark.session === session && (await endingOf(mark))
    if (!ending) continue
    if (!isOld(mark) && succeeds(() => rmSync(mark.path))) reason = ending
    removeMark(mark)
  }
  if (reason) context.warn(`The kept server ${server.name} is started again, and its state is gone. ${reason}`)
  return reason !== undefined
}

/** For a command that did not ask for keep-alive, nor against it. */
export async function explainFreshCopy(server: Server, context: Context): Promise<void> {
  for (const mark of marksOf(server, context)) {
    if (await endingOf(mark)) continue
    if (!succeeds(() => closeSync(openSync(`${mark.path}.told`, 'wx')))) return
    const flag = mark.session === undefined ? '--keep-alive 10m' : `--session ${quoteWord(mark.session)}`
    return context.warn(
      `${server.name} is started afresh, without the state of its kept copy. To use that, add ${flag}.`,
    )
  }
  await explainLoss(server, undefined, context)
}

/** The marks of the copies that this caller may have meant. A named session is reached from any folder. */
function marksOf(server: Server, {env}: Context): Mark[] {
  const marks = readMarks(runtimeFolder(env), prefixOf(server))
  return marks.filter(({cwd, session}) => session !== undefined || cwd === server.entry.cwd)
}

function prefixOf({configPath, entry, identity = entry, isKnown, name}: Server): string {
  return `${shortHash(JSON.stringify(isKnown ? [configPath, name] : [identity.command, identity.args, identity.url]))}.`
}

/** Undefined while the server is kept. */
async function endingOf({ending, socket}: Mark): Promise<string | undefined> {
  return ending ?? ((await (await import('./connect.js')).isListening(socket)) ? undefined : KEEPER_ENDED)
}

function isOld({ending, path}: Mark): boolean {
  return ending !== undefined && Date.now() - (statsOf(path)?.mtimeMs ?? 0) > REMEMBERED_MS
}

/** Of several commands that race for a mark, the step succeeds for one, which then tells the user. */
function succeeds(step: () => void): boolean {
  return attempt(() => (step(), true)) ?? false
}
