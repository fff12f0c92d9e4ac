// Starts a program with no shell in between, on Windows as elsewhere.
import {type ChildProcess, spawn, type SpawnOptions} from 'node:child_process'
import {readFileSync} from 'node:fs'
import {basename, dirname, join, resolve} from 'node:path'

import {type Environment, IS_WINDOWS, mergeVariables} from '../environment.js'
import {batchArguments, scriptOfShim} from './batch-files.js'
import {findProgram, isPath, PATH_ONLY, systemProgram} from './programs.js'
import {readShebang} from './scripts.js'
import {isFile} from './stats.js'

type Options = Pick<SpawnOptions, 'detached' | 'stdio' | 'windowsHide'> & {cwd?: string; env?: Environment}

/** Like Node's `spawn`, but on Windows it throws where that would emit ENOENT or EACCES. */
export function spawnProgram(command: string, args: string[], options: Options): ChildProcess {
  return IS_WINDOWS ? spawnOnWindows(command, args, options) : spawn(command, args, options)
}

function spawnOnWindows(command: string, args: string[], options: Options): ChildProcess {
  // eslint-disable-next-line no-restricted-properties -- Node falls back to this process's variables in the same way.
  const own = process.env
  const {cwd = '', env: given = own} = options
  const env = mergeVariables({PATH: own.PATH}, given, PATH_ONLY)
  const path = findProgram(command, env, cwd)
  if (!path) {
    const file = resolve(cwd, command)
    if (!isPath(command) || !isFile(file)) throw failure('ENOENT', `${command} was not found`)
    const interpreter = interpreterOf(file)
    if (!interpreter) throw failure('EACCES', `${command} is not a program`)
    return spawnOnWindows(interpreter, [file, ...args], options)
  }
  if (!/\.(?:bat|cmd)$/i.test(path)) return spawn(path, args, {...options, env})

  const text = readFileSync(path, 'utf8')
  const script = scriptOfShim(text)
  const node = script && (findProgram(join(dirname(path), 'node.exe'), env) ?? findProgram('node.exe', env, cwd))
  if (node) return spawn(node, [join(dirname(path), script), ...args], {...options, env})
  const words = batchArguments(path, text, args)
  return spawn(systemProgram('cmd.exe', env), words, {...options, env, windowsVerbatimArguments: true})
}

/** Windows does not read a #! line, whose folders it would not have either. */
function interpreterOf(file: string): string | undefined {
  const [program, argument] = readShebang(file) ?? []
  const name = program && basename(program) === 'env' ? argument : program
  return name && basename(name)
}

function failure(code: string, message: string): Error {
  return Object.assign(new Error(message), {code})
}
