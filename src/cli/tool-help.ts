// Turns what people write by the habits of other programs into mcpcli's own forms.
import {parseArgs} from 'node:util'

import {matchCommand} from '../text/command-id.js'
import {commandLine} from '../text/command-line.js'
import type {FlagTable} from './parse.js'

const LONG_FLAG = /^--(\w[^=]*)(?:=(.*))?$/s
const FLAG = /^-\D/

/** For `call TOOL … --help`: the tool, and those of the flags that `describe` takes too. */
export function wordsForDescribe(args: string[], call: FlagTable, describe: FlagTable): string[] {
  const options = Object.fromEntries(
    Object.entries(call).map(([name, {char, type}]) => [
      name,
      {type: type === 'option' ? 'string' : 'boolean', ...(char && {short: char})} as const,
    ]),
  )
  const {positionals, tokens} = parseArgs({args, options, strict: false, tokens: true})
  const flags = tokens.flatMap((token) => {
    if (token.kind !== 'option' || !Object.hasOwn(describe, token.name)) return []
    // oclif reads `-s=demo` as `-s demo`.
    const value = token.inlineValue && token.rawName.length === 2 ? token.value.replace(/^=/, '') : token.value
    return [`--${token.name}`, value ?? []].flat()
  })
  return [...positionals.slice(0, 1), ...flags]
}

/** The command line with `key=value` for each unknown `--key value`. Undefined when one cannot be such a key. */
export function lineWithPairs(command: string, argv: string[], unknownFlags: string[]): string | undefined {
  const unknown = new Set(unknownFlags)
  if (!unknownFlags.every((flag) => LONG_FLAG.test(flag))) return undefined
  const words: string[] = []
  for (let index = 0; index < argv.length; index++) {
    const word = argv[index]!
    if (!unknown.has(word)) {
      words.push(word)
      continue
    }
    const [, key, inline] = LONG_FLAG.exec(word)!
    const next = argv[index + 1]
    const takesNext = inline === undefined && next !== undefined && !FLAG.test(next)
    words.push(`${key}=${takesNext ? argv[++index] : (inline ?? 'true')}`)
  }
  return commandLine([...command.split(' '), ...words])
}

/**
 * The command line for words that name no command under `topic`, but hold the name of one: `tools`, `tools call`,
 * `list-tools`, `resources/read`, `list-prompts` or `plugins list`. Our commands for tools leave that word out.
 */
export function lineMeant(topic: string, [first = '', ...rest]: string[], ids: string[]): string | undefined {
  if (topic)
    return /^(?:list|ls)$/.test(first) && ids.includes(topic) ? commandLine([...topic.split(':'), ...rest]) : undefined
  const parts = first.split(/[/_:.-]/).filter((part) => !/^tools?$/.test(part))
  if (parts.length === 0) return commandLine(matchCommand(rest, ids) ? rest : ['list', ...rest])
  const name = [parts, parts.toReversed()].find((words) => ids.includes(words.join(':')))
  return name && commandLine([...name, ...rest])
}
