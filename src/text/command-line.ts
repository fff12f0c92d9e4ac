// Writes commands that the user can paste into a shell.
import {quote} from 'shlex'

import {unicodeEscape} from '../json/narrow.js'

// Control characters, and those that reorder text.
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu

// PowerShell gives a meaning to a first @, to a comma, and to a dot or a colon after a single dash.
const PLAIN_ON_WINDOWS = /^(?!@|-[^-].*[.:])[\w@+=:./-]+$/
const CMD_VARIABLE = /%(?=[a-z_]\w{2,}[%:])/gi
const ACTIVE_IN_DOUBLE_QUOTES = /["$`\u201c-\u201e]/
// PowerShell takes the typographic quotes for quotes too.
const POWERSHELL_QUOTE = /['\u2018-\u201b]/g

/** An mcpcli command on one line, to be pasted. A word may be a server's text, so each is quoted. */
export function commandLine(words: string[], platform = process.platform): string {
  return ['mcpcli', ...words.map((word) => quoteWord(word, platform))].join(' ').replace(UNSAFE, unicodeEscape)
}

export function quoteWord(word: string, platform = process.platform): string {
  return platform === 'win32' ? quoteForWindows(word) : quote(word)
}

/** The start of a pipeline that prints this text. */
export function printLine(text: string, platform = process.platform): string {
  return `${platform === 'win32' ? 'echo' : 'printf %s'} ${quoteWord(text, platform)}`
}

export function setVariableLine(name: string, platform = process.platform): string {
  return platform === 'win32' ? `$env:${name} = '…' in PowerShell, or set ${name}=… in cmd.exe` : `export ${name}=…`
}

/**
 * Nothing tells whether the shell is PowerShell, cmd.exe or Git Bash, and only double quotes serve all three. A word
 * that those cannot hold gets PowerShell's single quotes. What cmd.exe would still act on is written as in JSON.
 */
function quoteForWindows(given: string): string {
  if (PLAIN_ON_WINDOWS.test(given)) return given
  const word = given.replace(CMD_VARIABLE, unicodeEscape)
  if (!ACTIVE_IN_DOUBLE_QUOTES.test(word)) return `"${word.replace(/(?<!\\)\\+$/, '$&$&')}"`
  // To cmd.exe, a quote with no partner would turn the later words inside out.
  const hasOddQuotes = word.split('"').length % 2 === 0
  const inert = word.replace(/[&|<>^]/g, unicodeEscape).replace(/"(?=[^"]*$)/, hasOddQuotes ? '\\u0022' : '"')
  return powerShellLiteral(inert)
}

export function powerShellLiteral(word: string): string {
  return `'${word.replace(POWERSHELL_QUOTE, '$&$&')}'`
}
