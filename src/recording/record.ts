// Starts the recording that --record or MCPCLI_RECORD asks for.
import {resolve} from 'node:path'

import {usageError} from '../errors.js'
import {isDescriptorPath, isNullDevice} from '../files/devices.js'
import {absolutePath} from '../files/folders.js'
import {statsOf} from '../files/stats.js'
import type {Interaction} from '../interaction/interaction.js'
import {RECORDING_EXTENSION} from '../json/recording.js'
import type {Connection} from '../mcp/connection.js'
import {lockedError} from '../servers/locked.js'
import type {Context} from '../terminal/context.js'
import {notAFile, RecordingFile} from './file.js'
import {Recorder} from './recorder.js'
import {serverLabel} from './server-label.js'

type Setting = Pick<Interaction, 'context' | 'server'>

interface Use {
  connection: Connection
  context: Context
  interactions: number
  path: string
  recorder: Recorder
}

/** The lines of a shell and the clients of a bridge each have an interaction, and share one recorder. */
const uses = new Set<Use>()

/** Returns the function that ends it. `isShared` says that the connection is kept, and so may have other callers. */
export function record(interaction: Interaction, given: string, isShared: boolean): () => void {
  const {connection, context, listeners, server} = interaction
  const path = pathOf(given, interaction)
  let use = [...uses].find((one) => one.connection === connection && one.context === context && one.path === path)
  if (!use) {
    const file = preparedFile(path, interaction)
    const recorder = new Recorder(connection, {context, file, isShared, server: serverLabel(server, context.secrets)})
    uses.add((use = {connection, context, interactions: 0, path, recorder}))
    connection.observers.add(recorder.onTraffic)
  }

  const {onTraffic} = use.recorder
  listeners.add((event) => void (event.type === 'traffic' && event.owner && onTraffic(event)))
  use.interactions++
  return () => {
    if (--use.interactions > 0) return
    connection.observers.delete(onTraffic)
    uses.delete(use)
  }
}

/** Makes the file, or throws if it cannot be recorded to. */
export function prepareRecording(given: string, setting: Setting): void {
  preparedFile(pathOf(given, setting), setting)
}

function preparedFile(path: string, {server}: Setting): RecordingFile {
  const file = new RecordingFile(path, !server.isLocked)
  file.prepare()
  return file
}

function pathOf(given: string, {context, server}: Setting): string {
  if (given === '' || given === '-')
    throw usageError('A recording needs the name of a file.', 'Write it as in --record seen.jsonl.')
  const path = absolutePath(given, context)
  // An agent under a lock can set MCPCLI_RECORD too, and must not write a call's arguments into a shell's profile.
  if (server.isLocked && !path.endsWith(RECORDING_EXTENSION))
    throw lockedError(`A recording whose name does not end in ${RECORDING_EXTENSION}`, 'Correct MCPCLI_RECORD.')
  if (isNullDevice(given) || isDescriptorPath(path)) throw notAFile(path)

  const {command, cwd = ''} = server.entry
  if (command !== undefined && isSameFile(path, resolve(cwd, command)))
    throw usageError(
      `${path} is the server, so it cannot also take the recording.`,
      'Record to another file, or drop --record and MCPCLI_RECORD.',
    )
  return path
}

function isSameFile(first: string, second: string): boolean {
  const [a, b] = [statsOf(first), statsOf(second)]
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev
}
