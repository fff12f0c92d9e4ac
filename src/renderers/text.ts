import type {Block} from '../plugin-api.js'
import {asTyped} from '../schema/describe.js'

export default function text(block: Block): string {
  return asTyped(block.text ?? '')
}
