// A server's prompts, read as tools are so that they share signatures, checks and completion.
import {asArray, asObject, asString, isObject, type JsonObject} from '../json/values.js'
import type {Tool} from '../mcp/tools.js'
import type {Plugins} from '../plugins/installed.js'
import {readBlocks} from '../renderers/blocks.js'
import {printBlocks} from '../renderers/render.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'

export function readPrompt(definition: JsonObject): Tool {
  const declared = asArray(definition.arguments)
    .filter(isObject)
    .filter(({name}) => typeof name === 'string')
  const properties = Object.fromEntries(
    declared.map(({description, name}) => [String(name), {description, type: 'string'}]),
  )
  const required = declared.filter((argument) => argument.required === true).map(({name}) => String(name))
  return {
    definition,
    description: asString(definition.description),
    inputSchema: {properties, required, type: 'object'},
    name: String(definition.name),
  }
}

/** A prompt that is all the user's own words prints as just those. Otherwise each message gets its role. */
export async function printMessages(context: Context, result: JsonObject, plugins: Plugins): Promise<void> {
  const messages = asArray(result.messages).map(asObject)
  const showsRoles = messages.some(({role}) => role !== 'user')
  for (const {content, role} of messages) {
    if (showsRoles) await context.stdout.line(context.stdout.paint.bold(`[${oneLine(String(role))}]`))
    await printBlocks(context, readBlocks(content), {plugins})
  }
}
