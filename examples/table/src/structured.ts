// A result's structuredContent as a table.
import type {KnownBlocks, Renderer} from 'mcpcli'

import {drawRecords} from './records.js'

const render: Renderer<KnownBlocks['structuredContent']> = ({structuredContent}, {columns, isTerminal}) =>
  isTerminal ? drawRecords(structuredContent, columns) : undefined

export default render
