// The flags that say how a result is printed, and where it goes.
import * as Flags from '@oclif/core/flags'
import type {InferredFlags} from '@oclif/core/interfaces'

import {takes} from '../completion/value-kinds.js'
import type {Environment} from '../environment.js'
import {usageError} from '../errors.js'
import {parseBytes} from '../text/size.js'
import {jsonFlag} from './flags.js'

const helpGroup = 'OUTPUT'

/** For any result that is made of blocks. */
export const outputFlags = {
  ...jsonFlag,
  'max-output': Flags.string({
    helpGroup,
    helpValue: 'SIZE',
    summary: 'Print at most this many bytes (20k, 1M), and keep the whole result in a file. Or MCPCLI_MAX_OUTPUT.',
  }),
  output: Flags.string({
    ...takes('file'),
    char: 'o',
    exclusive: ['save'],
    helpGroup,
    helpValue: 'FILE',
    summary: 'Write the one binary block, or else the text, to this file (- is stdout).',
  }),
  save: Flags.string({
    ...takes('folder'),
    helpGroup,
    helpValue: 'DIR',
    summary: 'Write binary blocks to new files in this folder, and print their paths.',
  }),
}

export const toolOutputFlags = {
  ...outputFlags,
  raw: Flags.boolean({exclusive: ['json'], helpGroup, summary: 'Add no newline to the text.'}),
  structured: Flags.boolean({
    exclusive: ['json'],
    helpGroup,
    summary: 'Print only structuredContent, or the JSON that is the text of the one block.',
  }),
}

export const strictFlag = {
  strict: Flags.boolean({
    summary: 'Fail if a result breaks the specification or its outputSchema, or stdout has stray text.',
  }),
}

export type OutputFlags = Partial<InferredFlags<typeof toolOutputFlags>>

/** In bytes. 0 is no limit. */
export function readLimit({'max-output': flag}: OutputFlags, env: Environment): number {
  const text = flag ?? (env.MCPCLI_MAX_OUTPUT || '0')
  const bytes = parseBytes(text)
  if (bytes !== undefined) return bytes
  const message = `${flag === undefined ? 'MCPCLI_MAX_OUTPUT' : '--max-output'} must be a size, not "${text}".`
  throw usageError(message, 'Give bytes, or a size such as 20k or 1M. 0 is no limit.')
}
