// Finds the URI to read, and prints what `resources/read` gave.
import type {ValuePair} from '../arguments/raw.js'
import type {JsonObject} from '../json/values.js'
import type {Call} from '../mcp/call.js'
import {fetchListOrNone} from '../mcp/lists.js'
import type {Block} from '../plugin-api.js'
import type {Plugins} from '../plugins/installed.js'
import {base64Of, resourceBlocks} from '../renderers/blocks.js'
import {NO_PLUGINS, printBlocks} from '../renderers/render.js'
import type {Context} from '../terminal/context.js'
import {fillTemplate, variablesOf} from './templates.js'

/** A file's URI may hold braces too, so with no pairs only the server's list makes `typed` a template. */
export async function uriOf(call: Call, typed: string, pairs: ValuePair[]): Promise<string> {
  const isListed = async (): Promise<boolean> =>
    (await fetchListOrNone(call, 'resourceTemplates')).some(({uriTemplate}) => uriTemplate === typed)
  const isTemplate = pairs.length > 0 || (variablesOf(typed).length > 0 && (await isListed()))
  return isTemplate ? fillTemplate(typed, pairs) : typed
}

export async function printResource(
  context: Context,
  result: JsonObject,
  plugins: Plugins,
  endsLines = false,
): Promise<void> {
  for (const block of resourceBlocks(result)) await printResourceBlock(context, block, plugins, endsLines)
}

/** Off a terminal the bytes are exact, unless `endsLines` asks for a closing newline after text. */
export function printResourceBlock(context: Context, block: Block, plugins: Plugins, endsLines = false): Promise<void> {
  if (context.stdout.isTerminal) return printBlocks(context, [block], {plugins})
  const base64 = base64Of(block)
  return base64 === undefined
    ? printBlocks(context, [block], {isRaw: !endsLines, plugins: NO_PLUGINS})
    : context.stdout.bytes(Buffer.from(base64, 'base64'))
}
