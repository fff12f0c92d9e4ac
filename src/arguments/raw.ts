// Reads all that the user gave, before any server is started.
import {CliError, messageOf, usageError} from '../errors.js'
import {isStdinPath} from '../files/devices.js'
import {inputName, readText} from '../files/read.js'
import {parseDocument} from '../json/document.js'
import {isObject, type JsonObject} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import {type Pair, parsePair} from './grammar.js'

export type ValuePair = Exclude<Pair, {kind: 'file'}>

export interface RawArguments {
  base?: JsonObject
  pairs: ValuePair[]
}

export async function readRawArguments(context: Context, words: string[], inputPath?: string): Promise<RawArguments> {
  const parsed = words.map(parsePair)
  const paths = [inputPath, ...parsed.map((pair) => (pair.kind === 'file' ? pair.path : undefined))]
  if (paths.filter((path) => path !== undefined && isStdinPath(path)).length > 1)
    throw usageError('Two arguments read stdin, and it can be read only once.', 'Put one of them in a file.')

  const pairs: ValuePair[] = []
  for (const pair of parsed) {
    if (pair.kind !== 'file') pairs.push(pair)
    else pairs.push({isFromFile: true, key: pair.key, kind: 'text', text: await readText(context, pair.path)})
  }
  return {base: inputPath === undefined ? undefined : await readObject(context, inputPath), pairs}
}

export async function readJsonFile(context: Context, path: string, hint: string): Promise<unknown> {
  const text = await readText(context, path)
  try {
    return parseDocument(text)
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error
    throw new CliError('BAD_INPUT', `${inputName(path)} is not JSON: ${messageOf(error)}.`, hint)
  }
}

async function readObject(context: Context, path: string): Promise<JsonObject> {
  const hint = '--input takes one JSON object, such as {"a": 1}. For many calls, use mcpcli batch.'
  const value = await readJsonFile(context, path, hint)
  if (!isObject(value)) throw new CliError('BAD_INPUT', `${inputName(path)} does not hold a JSON object.`, hint)
  return value
}
