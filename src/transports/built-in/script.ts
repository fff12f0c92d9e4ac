// A script file, run over stdio by its interpreter.
import {existsSync, readFileSync, statSync} from 'node:fs'
import {basename, dirname, extname, join, resolve} from 'node:path'

import {ancestorsOf} from '../../files/ancestors.js'
import {findProgram} from '../../files/programs.js'
import type {ServerEntry, Transport, TransportContext} from '../../plugin-api.js'
import type {Environment} from '../../environment.js'

type Interpreter = (script: string, server: ServerEntry, context: TransportContext) => string[]

const IS_WINDOWS = process.platform === 'win32'
const PROJECT_MARKS = ['pyproject.toml', 'setup.py', 'requirements.txt', '.git']

const node: Interpreter = () => [process.execPath]

const python: Interpreter = (script, {env = {}}) => {
  for (const folder of ancestorsOf(dirname(script))) {
    const inVenv = join(folder, '.venv', IS_WINDOWS ? 'Scripts/python.exe' : 'bin/python')
    // Not from any folder above: a stranger may have put a .venv in /tmp.
    const isRoot = PROJECT_MARKS.some((mark) => existsSync(join(folder, mark)))
    if ((isRoot || folder === dirname(script)) && existsSync(inVenv)) return [inVenv]
    if (existsSync(join(folder, '.git'))) break
  }
  // An executable script may ask for `uv run`, or for one particular Python.
  const own = statSync(script).mode & 0o111 ? shebangOf(script, env) : undefined
  return own ?? [findProgram('python3', env) ? 'python3' : 'python']
}

/** The project's own runner comes first: Node only strips types, and fails on an enum or a path alias. */
const typescript: Interpreter = (script, {env = {}}, context) => {
  const folders = ancestorsOf(dirname(script)).map((folder) => join(folder, 'node_modules', '.bin'))
  const tsx = findProgram('tsx', env, folders)
  if (tsx) return [tsx]
  if ((process.features as {typescript?: unknown}).typescript) return [process.execPath]
  throw context.error('START_FAILED', `Node ${process.version} cannot run TypeScript, and tsx was not found.`, {
    hint: 'Install it with npm install -g tsx, or use Node 22.18 or later.',
  })
}

const INTERPRETERS: Record<string, Interpreter> = {
  '.cjs': node,
  '.js': node,
  '.mjs': node,
  '.mts': typescript,
  '.pl': () => ['perl'],
  '.py': python,
  '.rb': () => ['ruby'],
  '.sh': (script, {env = {}}) => shebangOf(script, env) ?? ['sh'],
  '.ts': typescript,
}

export default function script(server: ServerEntry, context: TransportContext): Promise<Transport> {
  const path = resolve(server.cwd ?? '', server.command ?? '')
  if (!server.command || !existsSync(path))
    throw context.error('USAGE', 'This transport runs a script, and the server is not a file.', {
      hint: 'Drop --transport, or give a path.',
    })
  const interpreter = INTERPRETERS[extname(path).toLowerCase()]?.(path, server, context) ?? []
  const [command, ...args] = [...interpreter, path, ...(server.args ?? [])]
  return context.transport('stdio', {...server, args, command})
}

/** As the kernel reads it: a program and at most one argument. Undefined when this machine lacks that program. */
function shebangOf(script: string, env: Environment): string[] | undefined {
  const [, program, rest = ''] = /^\uFEFF?#![ \t]*(\S+)(.*)/.exec(readFileSync(script, 'utf8')) ?? []
  if (!program || IS_WINDOWS) return undefined
  const argument = rest.trim()
  const needed = basename(program) === 'env' && /^[\w.-]+$/.test(argument) ? argument : program
  return findProgram(needed, env) ? [program, argument].filter(Boolean) : undefined
}
