// Prints a tool's result in the form that the flags ask for.
import {CliError} from '../errors.js'
import {parseJson} from '../json/parse.js'
import type {JsonObject} from '../json/values.js'
import type {Block} from '../plugin-api.js'
import type {Plugins} from '../plugins/installed.js'
import type {Context} from '../terminal/context.js'
import {headOf} from '../text/size.js'
import {shownBlocks, structuredBlock, textOf} from './blocks.js'
import type {Printer} from './printer.js'
import {blocksAsText, NO_PLUGINS, printBlocks} from './render.js'

const RESULT_FIELDS = new Set(['_meta', 'content', 'isError', 'structuredContent'])
// With the error itself, under a kilobyte.
const CONTEXT_BYTES = 700

export async function printResult(
  context: Context,
  result: JsonObject,
  printer: Printer,
  plugins: Plugins,
): Promise<void> {
  const {json, raw, structured} = printer.settings
  const blocks = shownBlocks(result)
  const chosen = structured ? (structuredBlock(result) ?? jsonInText(blocks)) : undefined
  if (structured && !chosen) {
    await printer.saveOnly({blocks, result})
    throw await notStructured(context, blocks)
  }
  if (!json && blocks.length === 0 && Object.keys(result).some((key) => !RESULT_FIELDS.has(key)))
    context.warn('The result has no content, only fields that MCP does not define. --json shows them.')

  const printBlock = (block: Block): Promise<void> => {
    // --raw asks for the text itself, and a program that reads --structured expects JSON, whatever plugins there are.
    const isPlain = raw || (structured && !context.stdout.isTerminal)
    return printBlocks(context, [block], {isRaw: raw, plugins: isPlain ? NO_PLUGINS : plugins})
  }
  await printer.print({blocks, chosen, printBlock, result})
}

/** `describe` is the command that shows the tool. */
export async function toolFailure(
  context: Context,
  {result, serverLog}: {result: JsonObject; serverLog?: string},
  describe: string,
): Promise<CliError> {
  const text = await blocksAsText(context, shownBlocks(result))
  const hint = `The tool itself reported this. To see what it expects: ${describe}`
  return new CliError('TOOL_ERROR', text || 'The tool failed, and gave no reason.', hint, {details: serverLog})
}

/** Many servers give their JSON only as the text of their one block. */
function jsonInText([block, ...others]: Block[]): Block | undefined {
  const text = block && others.length === 0 ? textOf(block)?.trim() : undefined
  if (text === undefined || !/^[[{]/.test(text)) return undefined
  try {
    return {structuredContent: parseJson(text), type: 'structuredContent'}
  } catch {
    return undefined
  }
}

async function notStructured(context: Context, blocks: Block[]): Promise<CliError> {
  // As it will be shown, since a cut could halve a secret, and escapes take room.
  const text = context.stderr.safe(await blocksAsText(context, blocks))
  const head = context.verbosity > 0 ? text : headOf(text, CONTEXT_BYTES)
  const details = head === text ? text : `${head.trimEnd()}\n(-v shows all of it.)`
  const message = 'The tool ran, but its result has no structuredContent.'
  return new CliError('NO_STRUCTURED_CONTENT', message, 'Drop --structured to print its content.', {details})
}
