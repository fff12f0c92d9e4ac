// Windows runs a .cmd or .bat file through cmd.exe, which reads its arguments as code. These keep them text.
import {CliError} from '../errors.js'

const LONGEST_LINE = 8000
const PLAIN_WORD = /^[\w./\\:@+-]+$/
// What npm writes for a package's executable, and its own npm.cmd and npx.cmd.
const NPM_SHIMS = [
  /^ *SET "_prog=node"$[^]* & "%_prog%" +"%dp0%\\(?<script>[^"%]+)" %\*\s*$(?![^])/m,
  /^SET "(?<variable>NP[MX]_CLI_JS)=%~dp0\\(?<script>[^"%]+)"$[^]*^"%NODE_EXE%" "%\k<variable>%" %\*\s*$(?![^])/m,
]
const OWN_VARIABLE = /\bSET "?(?!(?:dp0|_prog|PATHEXT|NODE_EXE|NP[MX]_\w+_JS)=)\w+=/i

/** If a batch file is npm's and only runs Node on a script: that script, relative to the file's folder. */
export function scriptOfShim(text: string): string | undefined {
  if (OWN_VARIABLE.test(text)) return undefined
  return NPM_SHIMS.map((shim) => shim.exec(text)?.groups?.script).find(Boolean)
}

/** cmd.exe's own arguments, to be passed verbatim. Throws for a word that might not arrive as it is. */
export function batchArguments(path: string, text: string, args: string[]): string[] {
  // The word is not quoted in the message: it may hold a credential.
  const refuse = (reason: string): never => {
    const hint = 'Name the program that this file runs, or give the value in a variable.'
    throw new CliError('START_FAILED', `${path} is a batch file, and ${reason}.`, hint, {unsent: true})
  }
  // Quotes do not protect these. What the file does with its arguments adds to them.
  const unsafe = ['%', '\r', '\n']
  if (/EnableDelayedExpansion/i.test(text)) unsafe.push('!', '^')
  if (/\bcall\b.*%~?[*1-9]/i.test(text)) unsafe.push('^')
  for (const [index, word] of [path, ...args].entries()) {
    const found = unsafe.find((character) => word.includes(character))
    const place = index === 0 ? 'its path' : `argument ${index}`
    if (found) refuse(`cmd.exe would change the ${found.trim() || 'line break'} in ${place}`)
  }
  const line = [`"${path}"`, ...args.map(quoteForBatch)].join(' ')
  if (line.length > LONGEST_LINE) refuse('its arguments are too long for cmd.exe')
  return ['/d', '/v:off', '/s', '/c', `"${line}"`]
}

/** A quote is doubled, not escaped, so that cmd.exe never leaves the quoted text, however often it reads the line. */
function quoteForBatch(word: string): string {
  if (PLAIN_WORD.test(word)) return word
  return `"${word.replace(/(?<!\\)(\\*)("|$)/g, '$1$1$2$2')}"`
}
