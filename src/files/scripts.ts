// Which files are scripts.
import {readFileSync} from 'node:fs'
import {extname} from 'node:path'

/** The scripts that mcpcli finds an interpreter for. */
export const SCRIPT_LANGUAGES = {
  '.cjs': 'javascript',
  '.cts': 'typescript',
  '.js': 'javascript',
  '.mjs': 'javascript',
  '.mts': 'typescript',
  '.pl': 'perl',
  '.py': 'python',
  '.rb': 'ruby',
  '.sh': 'shell',
  '.ts': 'typescript',
} as const

export type Language = (typeof SCRIPT_LANGUAGES)[keyof typeof SCRIPT_LANGUAGES]

// Code that is only ever run by a command line that names its interpreter.
const OTHER_CODE = ['.dll', '.jar', '.lua', '.php', '.ps1']

export function languageOf(path: string): Language | undefined {
  return (SCRIPT_LANGUAGES as Record<string, Language>)[extname(path).toLowerCase()]
}

/** Whether a word of a command line names code to run, as in `python server.py` or `java -jar server.jar`. */
export function isScriptName(word: string): boolean {
  return languageOf(word) !== undefined || OTHER_CODE.includes(extname(word).toLowerCase())
}

/** A #! line as the kernel reads it: a program and at most one argument. */
export function readShebang(path: string): [program: string, argument: string] | undefined {
  const [, program, rest = ''] = /^\uFEFF?#![ \t]*(\S+)(.*)/.exec(readFileSync(path, 'utf8')) ?? []
  return program ? [program, rest.trim()] : undefined
}
