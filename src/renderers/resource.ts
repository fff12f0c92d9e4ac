import {asObject, asString} from '../json/values.js'
import type {Block} from '../plugin-api.js'
import {describeBlock} from './blocks.js'

export default function resource(block: Block): string {
  return asString(asObject(block.resource).text) ?? describeBlock(block)
}
