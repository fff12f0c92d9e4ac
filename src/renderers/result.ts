// Prints a tool's result in the form that the flags ask for.
import {CliError} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import {readBlocks, shownBlocks, structuredBlock} from './blocks.js'
import {blocksAsText, NO_PLUGINS, printBlocks} from './render.js'
import type {SaveFolder} from './save.js'

export interface ResultFormat {
  json?: boolean
  raw?: boolean
  saveFolder?: SaveFolder
  structured?: boolean
}

export async function printResult(
  context: Context,
  result: JsonObject,
  {json, raw, saveFolder, structured}: ResultFormat,
): Promise<void> {
  if (!json && !structured) {
    // --raw asks for the text itself, which no plugin may restyle.
    const options = {isRaw: raw, plugins: raw ? NO_PLUGINS : undefined}
    if (!saveFolder) return printBlocks(context, shownBlocks(result), options)
    for (const block of shownBlocks(result)) {
      const path = saveFolder.save(block)
      await (path ? context.stdout.line(path) : printBlocks(context, [block], options))
    }
    return
  }

  const blocks = readBlocks(result.content)
  for (const path of saveFolder ? blocks.map((block) => saveFolder.save(block)) : [])
    if (path) context.stderr.line(`Saved ${path}`)
  if (json) return context.stdout.json(result)
  const data = structuredBlock(result)
  if (data)
    return printBlocks(context, [data], {
      isRaw: raw,
      plugins: raw || !context.stdout.isTerminal ? NO_PLUGINS : undefined,
    })
  const details = await blocksAsText(context, blocks)
  throw new CliError(
    'NO_STRUCTURED_CONTENT',
    'The tool ran, but its result has no structuredContent.',
    'Drop --structured to print its content.',
    {details},
  )
}

export async function toolFailure(context: Context, result: JsonObject, serverLog?: string): Promise<CliError> {
  const text = await blocksAsText(context, shownBlocks(result))
  const hint = 'The tool itself reported this. See what it expects with mcpcli describe.'
  return new CliError('TOOL_ERROR', text || 'The tool failed, and gave no reason.', hint, {details: serverLog})
}
