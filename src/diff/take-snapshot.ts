// Asks a server for what a snapshot holds.
import {hasCode} from '../errors.js'
import type {JsonObject} from '../json/values.js'
import type {Call} from '../mcp/call.js'
import {fetchListOrNone} from '../mcp/lists.js'
import {listTools} from '../mcp/tools.js'
import {type Snapshot, SNAPSHOT_VERSION} from './snapshot.js'

export async function takeSnapshot(call: Call): Promise<Snapshot> {
  const {capabilities, instructions} = await call.connect()
  return {
    snapshotVersion: SNAPSHOT_VERSION,
    instructions,
    tools: await toolDefinitions(call),
    prompts: capabilities.prompts ? await fetchListOrNone(call, 'prompts') : [],
    resourceTemplates: capabilities.resources ? await fetchListOrNone(call, 'resourceTemplates') : [],
  }
}

/** A server that declares no tools is asked all the same, and may then refuse. */
export async function toolDefinitions(call: Call): Promise<JsonObject[]> {
  const {capabilities} = await call.connect()
  try {
    return (await listTools(call)).map(({definition}) => definition)
  } catch (error) {
    if (capabilities.tools || !hasCode(error, 'RPC_ERROR')) throw error
    return []
  }
}
