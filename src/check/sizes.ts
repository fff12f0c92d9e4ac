// How large a tool list is. A model reads all of it in every conversation.
import {stringifyJson} from '../json/exact.js'
import {asObject, asString} from '../json/values.js'

export interface Sizes {
  /** Each with its share of the list, from 0 to 1. */
  largestTools: Array<{bytes: number; name: string; share: number}>
  toolCount: number
  /** The tool list as compact JSON. */
  toolListBytes: number
}

const MOST_LARGEST = 3

export function sizesOf(tools: unknown[]): Sizes {
  const bytesOf = (value: unknown): number => Buffer.byteLength(stringifyJson(value))
  const toolListBytes = bytesOf(tools)
  const largestTools = tools
    .map((tool, index) => ({name: asString(asObject(tool).name) ?? `number ${index + 1}`, bytes: bytesOf(tool)}))
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, MOST_LARGEST)
    .map((tool) => ({...tool, share: Number((tool.bytes / toolListBytes).toFixed(4))}))
  return {toolCount: tools.length, toolListBytes, largestTools}
}
