import type {Block} from '../index.js'
import {stringifyJson} from '../json/exact.js'

export default function structured(block: Block): string {
  return stringifyJson(block.structuredContent, 2)
}
