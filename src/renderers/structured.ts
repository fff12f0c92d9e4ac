import {jsonPieces} from '../json/pieces.js'
import type {Block} from '../plugin-api.js'

export default function structured(block: Block): Generator<string> {
  return jsonPieces(block.structuredContent)
}
