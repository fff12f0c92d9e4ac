// Reads the content blocks of a result, however loosely the server wrote them.
import {asArray, asObject, asString, isObject, type JsonObject, withoutNulls} from '../json/values.js'
import type {Block} from '../plugin-api.js'
import {oneLine, truncate} from '../text/escape.js'

export function readBlocks(content: unknown): Block[] {
  return [content ?? []]
    .flat()
    .filter((item) => item !== null)
    .map((item) => {
      if (!isObject(item)) return {text: item, type: 'text'}
      return {
        ...withoutNulls(item, 2),
        type: asString(item.type) ?? (typeof item.text === 'string' ? 'text' : 'untyped'),
      }
    })
}

export function structuredBlock(result: JsonObject): Block | undefined {
  // null is a value only where nothing else was given; beside content it is a field that should be absent.
  const isAbsent =
    result.structuredContent === undefined ||
    (result.structuredContent === null && readBlocks(result.content).length > 0)
  return isAbsent ? undefined : {structuredContent: result.structuredContent, type: 'structuredContent'}
}

/** The blocks of what `resources/read` gave. */
export function resourceBlocks(result: JsonObject): Block[] {
  return readBlocks(asArray(result.contents).map((resource) => ({resource, type: 'resource'})))
}

/** What a tool's result shows: its content, or else its structuredContent. */
export function shownBlocks(result: JsonObject): Block[] {
  const blocks = readBlocks(result.content)
  return blocks.length > 0 || result.structuredContent === undefined ? blocks : [structuredBlock(result)!]
}

export function mimeTypeOf(block: Block): string | undefined {
  return asString(block.mimeType ?? asObject(block.resource).mimeType)
}

export function textOf(block: Block): string | undefined {
  return asString(block.type === 'resource' ? asObject(block.resource).text : block.type === 'text' && block.text)
}

export function base64Of(block: Block): string | undefined {
  const isMedia = block.type === 'audio' || block.type === 'image'
  const encoded = block.type === 'resource' ? asObject(block.resource).blob : isMedia && block.data
  // Some servers send a whole data: URL, whose head would decode to rubbish.
  return asString(encoded)?.replace(/^data:[^,]{0,200};base64,/, '')
}

/** `[image: image/png, 300 bytes]` */
export function describeBlock(block: Block): string {
  const base64 = base64Of(block)
  const size = base64 === undefined ? block.size : decodedSize(base64)
  const uri = asString(block.uri ?? asObject(block.resource).uri)
  const facts = [
    uri?.startsWith('data:') ? truncate(uri, 60) : uri,
    mimeTypeOf(block),
    typeof size === 'number' && `${size} bytes`,
  ]
  const known = facts.filter(Boolean).join(', ')
  return oneLine(known ? `[${block.type}: ${known}]` : `[${block.type}]`)
}

/** `byteLength` decodes nothing, but would count line breaks and all else that decoding skips. */
function decodedSize(base64: string): number {
  return /[^\w+/=-]/.test(base64) ? Buffer.from(base64, 'base64').length : Buffer.byteLength(base64, 'base64')
}
