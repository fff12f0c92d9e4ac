// What a `--server` that is no configured name means: demo, a URL, a script or a command line.
import type {Invocation} from '../environment.js'
import {CliError, messageOf, usageError} from '../errors.js'
import {absolutePath, expandHome} from '../files/folders.js'
import {findProgram, isPath} from '../files/programs.js'
import {isScriptName} from '../files/scripts.js'
import {isFile, isFolder} from '../files/stats.js'
import {EXECUTABLE} from '../package.js'
import type {ServerEntry} from '../plugin-api.js'
import {hasHttpScheme} from '../text/url.js'
import {splitWords} from '../text/words.js'
import type {Server} from './server.js'

export const DEMO: Server = {
  entry: {args: [EXECUTABLE, 'demo'], command: process.execPath},
  isKnown: true,
  name: 'demo',
}

/** A URL or an existing file. Undefined for anything else. */
export function directEntry(target: string, invocation: Invocation): ServerEntry | undefined {
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(target)) {
    if (hasHttpScheme(target) && !URL.canParse(target))
      throw usageError(
        'The server’s URL is not valid.',
        'Check its host and port, and percent-encode any password in it.',
      )
    return {url: target}
  }
  const path = absolutePath(target, invocation)
  return isFile(path) && !startsWithProgram(target, invocation) ? {args: [], command: path} : undefined
}

/** A folder must not take over `npx server` by bringing a file of that name. A script's name says that a file is meant. */
function startsWithProgram(target: string, {cwd, env}: Invocation): boolean {
  const [first = ''] = target.split(' ')
  return !isPath(first) && !isScriptName(target) && findProgram(first, env, cwd) !== undefined
}

/**
 * Whether the editors' files are searched for it. A URL, a path and a command line with options or quotes are not.
 * A bare word is, even if a file has that name: a folder must not get around trust by bringing a file named `github`.
 */
export function mayBeName(target: string, direct?: ServerEntry): boolean {
  if (direct) return !/[./\\]/.test(target)
  return !/^(?:\.{0,2}|~|[A-Za-z]:)[/\\]|^['"]|\s(?:--?[a-z]|['"]|\.{0,2}\/\S)/.test(target)
}

/** Split as a shell would split it, to be run without one. */
export function commandLineEntry(
  target: string,
  invocation: Invocation,
): ServerEntry & {args: string[]; command: string} {
  const words = splitCommandLine(target).map((word) => expandHome(word, invocation))
  const start = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word))
  const [command, ...args] = start === -1 ? [] : words.slice(start)
  if (!command) throw usageError('--server names no program.', 'Give a name, a URL, a script or a command line.')
  const env = Object.fromEntries(words.slice(0, start).map((word) => word.split(/=(.*)/s, 2))) as Record<string, string>
  return {args, command, ...(start > 0 && {env})}
}

export function splitCommandLine(line: string): string[] {
  try {
    return splitWords(line)
  } catch (error) {
    throw usageError(`The server’s command line cannot be split: ${messageOf(error)}.`, 'Close its quotes.')
  }
}

export function checkRoots(roots: string[] = []): void {
  const missing = roots.find((root) => !isFolder(root))
  if (missing)
    throw new CliError('BAD_INPUT', `The root ${missing} is not a folder.`, 'Give --root a folder that exists.')
}
