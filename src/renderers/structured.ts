import type {Block} from '../index.js'
import {jsonPieces} from '../json/pieces.js'

export default function structured(block: Block): Generator<string> {
  return jsonPieces(block.structuredContent)
}
