// Prints a tool's result in the form that the flags ask for.
import {CliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import type {Plugins} from '../plugins/installed.js'
import type {Context} from '../terminal/context.js'
import {readBlocks, shownBlocks, structuredBlock} from './blocks.js'
import {blocksAsText, NO_PLUGINS, printBlocks} from './render.js'
import type {SaveFolder} from './save.js'

export interface ResultFormat {
  json?: boolean
  plugins: Plugins
  raw?: boolean
  saveFolder?: SaveFolder
  structured?: boolean
}

const RESULT_FIELDS = new Set(['_meta', 'content', 'isError', 'structuredContent'])

export async function printResult(context: Context, result: JsonObject, format: ResultFormat): Promise<void> {
  if (!format.json && !format.structured) return printContent(context, result, format)
  for (const block of readBlocks(result.content)) {
    const path = format.saveFolder?.save(block)
    if (path) context.stderr.line(`Saved ${path}`)
  }
  return format.json ? context.stdout.json(result) : printStructured(context, result, format)
}

async function printContent(
  context: Context,
  result: JsonObject,
  {plugins, raw, saveFolder}: ResultFormat,
): Promise<void> {
  const blocks = shownBlocks(result)
  if (blocks.length === 0 && Object.keys(result).some((key) => !RESULT_FIELDS.has(key)))
    context.stderr.warn('The result has no content, only fields that MCP does not define. --json shows them.')
  // --raw asks for the text itself, which no plugin may restyle.
  const options = {isRaw: raw, plugins: raw ? NO_PLUGINS : plugins}
  if (!saveFolder) return printBlocks(context, blocks, options)
  for (const block of blocks) {
    const path = saveFolder.save(block)
    await (path ? context.stdout.line(path) : printBlocks(context, [block], options))
  }
}

async function printStructured(context: Context, result: JsonObject, {plugins, raw}: ResultFormat): Promise<void> {
  const block = structuredBlock(result)
  // A program that reads the pipe expects JSON, whatever plugins are installed.
  const isPlain = raw || !context.stdout.isTerminal
  if (block) return printBlocks(context, [block], {isRaw: raw, plugins: isPlain ? NO_PLUGINS : plugins})
  const details = await blocksAsText(context, readBlocks(result.content))
  const message = 'The tool ran, but its result has no structuredContent.'
  throw new CliError('NO_STRUCTURED_CONTENT', message, 'Drop --structured to print its content.', {details})
}

export async function toolFailure(context: Context, result: JsonObject, serverLog?: string): Promise<CliError> {
  const text = await blocksAsText(context, shownBlocks(result))
  const hint = 'The tool itself reported this. See what it expects with mcpcli describe.'
  return new CliError('TOOL_ERROR', text || 'The tool failed, and gave no reason.', hint, {details: serverLog})
}
