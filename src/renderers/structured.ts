import type {Block} from '../plugin-api.js'
import {jsonPieces} from '../json/pieces.js'

export default function structured(block: Block): Generator<string> {
  return jsonPieces(block.structuredContent)
}
