// A server's tools, and finding one by name.
import {CliError, hasCode} from '../errors.js'
import {asObject, asString, isObject, type JsonObject} from '../json/values.js'
import {oneLine} from '../text/escape.js'
import {didYouMean} from '../text/suggest.js'
import {fetchList} from './lists.js'
import {nameTest} from './tool-filter.js'
import type {Session} from './session.js'

export interface Tool {
  /** As the server sent it. */
  definition: JsonObject
  description?: string
  inputSchema: JsonObject
  name: string
  outputSchema?: JsonObject
}

export interface ToolList {
  /** Until when it may be used without asking again. */
  holdsUntil: number
  tools: Tool[]
}

function readTool(definition: JsonObject): Tool {
  const {description, inputSchema, name, outputSchema} = definition
  return {
    definition,
    description: asString(description),
    inputSchema: asObject(inputSchema),
    name: String(name),
    outputSchema: isObject(outputSchema) ? outputSchema : undefined,
  }
}

/** The tools that the config allows. An earlier list is reused only while the server vouches for it. */
export async function listTools(session: Session): Promise<Tool[]> {
  const {connection, server} = session
  if (!connection.tools || connection.tools.holdsUntil <= Date.now()) {
    const [changes, askedAt] = [connection.toolChanges, Date.now()]
    const {items, ttlMs} = await fetchList(session, 'tools')
    const {client, isModern, link} = await session.connect()
    // Over HTTP the stream that would carry the news is optional, and a modern server tells only subscribers.
    const announcesChanges =
      !isModern && !link.hasPerRequestStream && client.getServerCapabilities()?.tools?.listChanged
    const tools = link.hasPerRequestStream ? client.dropUnsoundHeaderTools(items.map(readTool)) : items.map(readTool)
    const holdsUntil = changes === connection.toolChanges ? (announcesChanges ? Infinity : askedAt + ttlMs) : 0
    connection.tools = {holdsUntil, tools}
  }
  return connection.tools.tools.filter(({name}) => nameTest(server.filter ?? {})(name))
}

/** Undefined, after a warning, when the server answers with an error: a call can still go out, untyped. */
export async function listToolsIfAble(session: Session): Promise<Tool[] | undefined> {
  try {
    return await listTools(session)
  } catch (error) {
    if (!hasCode(error, 'RPC_ERROR')) throw error
    session.context.stderr.warn(
      `${oneLine((error as CliError).message)}. With no schema, arguments are neither typed nor checked.`,
    )
    return undefined
  }
}

export function findTool({server}: Session, tools: Tool[] | undefined, name: string): Tool {
  if (!nameTest(server.filter ?? {})(name))
    throw new CliError(
      'UNKNOWN_TOOL',
      `The config of ${server.name} turns off the tool "${name}".`,
      'Allow it there to call it.',
    )
  const tool = tools ? tools.find((known) => known.name === name) : readTool({name})
  if (tool) return tool
  const hint = didYouMean(
    name,
    tools!.map((known) => known.name),
    'See them all with mcpcli list.',
  )
  throw new CliError('UNKNOWN_TOOL', `${server.name} has no tool "${name}".`, hint)
}
