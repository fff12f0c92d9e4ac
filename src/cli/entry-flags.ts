// The flags that choose a server's entry, or change it.
import * as Flags from '@oclif/core/flags'

import {takes} from '../completion/value-kinds.js'
import {REPEATABLE} from './flag-kinds.js'

const helpGroup = 'SERVER'

export const configFlag = {
  config: Flags.string({
    ...takes('file'),
    char: 'c',
    helpGroup,
    helpValue: 'FILE',
    summary: 'Config file to take servers from. Or MCPCLI_CONFIG.',
  }),
}

/** The flags that change a server's entry. */
export const entryFlags = {
  env: Flags.string({
    ...REPEATABLE,
    char: 'e',
    helpGroup,
    helpValue: 'NAME=value',
    summary: 'Variable for a local server.',
  }),
  header: Flags.string({
    ...REPEATABLE,
    char: 'H',
    helpGroup,
    helpValue: '"Name: value"',
    summary: 'Header for every HTTP request.',
  }),
  transport: Flags.string({
    ...takes('transport'),
    helpGroup,
    helpValue: 'NAME',
    summary: 'Force a transport: stdio, script, http, sse, replay or a plugin’s.',
  }),
}

/** The flags that limit what a command may do with its server. */
export const guardFlags = {
  'read-only': Flags.boolean({
    helpGroup,
    summary: 'Show and call only the tools that are marked read-only. Or MCPCLI_READ_ONLY=1.',
  }),
}
