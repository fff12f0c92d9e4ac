// A connection's tool list, as it was last fetched and before any filter.
import type {CliError} from '../errors.js'
import {asObject, asString, isObject, type JsonObject} from '../json/values.js'

export interface Tool {
  /** As the server sent it. */
  definition: JsonObject
  description?: string
  inputSchema: JsonObject
  name: string
  outputSchema?: JsonObject
}

export interface ToolList {
  definitions: JsonObject[]
  /** When it came, by `now()`. */
  fetchedAt: number
  /** Until when the server vouches for it, on the same clock. */
  holdsUntil: number
  /** The server's error, if it would not list. */
  refusal?: CliError
}

/** A reused list that is older than this is fetched again before it is allowed to refuse a call. */
export const DOUBTED_LIST_MS = 1000

export class ToolCache {
  /** How often it has been forgotten. A list that was under way meanwhile is already old. */
  changes = 0
  /** The fetch that is under way. */
  fetching?: Promise<unknown>
  list?: ToolList

  forget(): void {
    this.list = undefined
    this.changes++
  }
}

export function readTool(definition: JsonObject): Tool {
  const {description, inputSchema, name, outputSchema} = definition
  return {
    definition,
    description: asString(description),
    inputSchema: asObject(inputSchema),
    name: String(name),
    outputSchema: isObject(outputSchema) ? outputSchema : undefined,
  }
}
