// Finds the URI to read, and prints what `resources/read` gave.
import type {ValuePair} from '../arguments/raw.js'
import {asArray, type JsonObject} from '../json/values.js'
import type {Call} from '../mcp/call.js'
import {fetchListOrNone} from '../mcp/lists.js'
import type {Plugins} from '../plugins/installed.js'
import {base64Of, readBlocks} from '../renderers/blocks.js'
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

/** Off a terminal the bytes are exact, unless `endsLines` asks for a closing newline after text. */
export async function printResource(
  context: Context,
  result: JsonObject,
  plugins: Plugins,
  endsLines = false,
): Promise<void> {
  const blocks = readBlocks(asArray(result.contents).map((resource) => ({resource, type: 'resource'})))
  if (context.stdout.isTerminal) return printBlocks(context, blocks, {plugins})
  for (const block of blocks) {
    const base64 = base64Of(block)
    if (base64 === undefined) await printBlocks(context, [block], {isRaw: !endsLines, plugins: NO_PLUGINS})
    else await context.stdout.bytes(Buffer.from(base64, 'base64'))
  }
}
