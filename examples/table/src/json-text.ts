// A text block that is a JSON array of objects, as a table.
import type {KnownBlocks, Renderer} from 'mcpcli'

// JSON.parse could round a number this long.
const LONG_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{3})/

const render: Renderer<KnownBlocks['text']> = async ({text}, {columns, isTerminal}) => {
  if (!isTerminal || !/^\s*[[{]/.test(text) || LONG_NUMBER.test(text)) return undefined
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    return undefined
  }
  return (await import('./records.js')).drawRecords(value, columns)
}

export default render
