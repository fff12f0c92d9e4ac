// A script file, run over stdio by its interpreter.
import {existsSync, statSync} from 'node:fs'
import {basename, dirname, join, resolve} from 'node:path'
import {pathToFileURL} from 'node:url'

import {type Environment, IS_WINDOWS} from '../../environment.js'
import {findProgram} from '../../files/programs.js'
import {type Language, languageOf, readShebang} from '../../files/scripts.js'
import {isModule, NODE_PROJECT, PYTHON_PROJECT, toolFolders} from '../../files/tool-folders.js'
import type {ServerEntry, Transport, TransportContext} from '../../plugin-api.js'

/** The words before the script's path, and the variables that they need. */
type Runner = string[] & {env?: Record<string, string>}
type Interpreter = (script: string, server: ServerEntry, context: TransportContext) => Runner

const python: Interpreter = (script, {cwd, env = {}}) => {
  const inVenv = toolFolders(script, PYTHON_PROJECT)
    .map((folder) => join(folder, '.venv', IS_WINDOWS ? 'Scripts/python.exe' : 'bin/python'))
    .find((path) => existsSync(path))
  if (inVenv) return [inVenv]
  if (IS_WINDOWS) {
    // The python.exe in WindowsApps may only open the Microsoft Store.
    const found = ['python', 'py', 'python3'].flatMap((name) => findProgram(name, env, cwd) ?? [])
    return [found.find((path) => basename(dirname(path)) !== 'WindowsApps') ?? found[0] ?? 'python']
  }
  // An executable script may ask for `uv run`, or for one particular Python.
  const own = statSync(script).mode & 0o111 ? usableShebang(script, env) : undefined
  return own ?? [findProgram('python3', env, cwd) ? 'python3' : 'python']
}

/** The project's own runner comes first: Node only strips types, and fails on an enum or a path alias. */
const typescript: Interpreter = (script, {cwd, env = {}}, context) => {
  const folders = toolFolders(script, NODE_PROJECT)
  // tsx would look for it from the working folder.
  const config = folders.map((folder) => join(folder, 'tsconfig.json')).find((path) => existsSync(path))
  const tsxFlags = config && !env.TSX_TSCONFIG_PATH ? ['--tsconfig', config] : []
  for (const folder of folders) {
    const modules = join(folder, 'node_modules')
    const own = findProgram(join(modules, '.bin', 'tsx'), env)
    if (own) return [own, ...tsxFlags]
    if (existsSync(join(modules, 'ts-node'))) return tsNode(script, join(modules, 'ts-node'))
  }
  const tsx = findProgram('tsx', env, cwd)
  if (tsx) return [tsx, ...tsxFlags]
  if ((process.features as {typescript?: unknown}).typescript) return [process.execPath]
  throw context.error('START_FAILED', `Node ${process.version} cannot run TypeScript, and tsx was not found.`, {
    hint: 'Install it with npm install -g tsx, or use Node 22.18 or later.',
  })
}

const INTERPRETERS: Record<Language, Interpreter> = {
  javascript: () => [process.execPath],
  perl: () => ['perl'],
  python,
  ruby: () => ['ruby'],
  shell: (script, {env = {}}) => usableShebang(script, env) ?? ['sh'],
  typescript,
}

export default function script(server: ServerEntry, context: TransportContext): Promise<Transport> {
  const path = resolve(server.cwd ?? '', server.command ?? '')
  if (!server.command || !existsSync(path))
    throw context.error('USAGE', 'This transport runs a script, and the server is not a file.', {
      hint: 'Drop --transport, or give a path.',
    })
  const language = languageOf(path)
  const runner: Runner = language ? INTERPRETERS[language](path, server, context) : []
  const [command, ...args] = [...runner, path, ...(server.args ?? [])]
  return context.transport('stdio', {...server, args, command, env: {...runner.env, ...server.env}})
}

/** With no check of types, as under the other runners. ts-node's own `--esm` fails from Node 20 on. */
function tsNode(script: string, folder: string): Runner {
  if (!isModule(script)) return [process.execPath, join(folder, 'dist', 'bin.js'), '--transpile-only']
  const loader = pathToFileURL(join(folder, 'esm', 'transpile-only.mjs')).href
  const words = [process.execPath, '--disable-warning=ExperimentalWarning', '--loader', loader]
  // The loader finds TypeScript and tsconfig.json from this folder.
  return Object.assign(words, {env: {TS_NODE_CWD: dirname(script)}})
}

/** Undefined when this machine lacks the line's program. */
function usableShebang(script: string, env: Environment): string[] | undefined {
  const [program, argument = ''] = (!IS_WINDOWS && readShebang(script)) || []
  if (!program) return undefined
  const needed = basename(program) === 'env' && /^[\w.-]+$/.test(argument) ? argument : program
  return findProgram(needed, env) ? [program, argument].filter(Boolean) : undefined
}
