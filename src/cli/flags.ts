// The flags that several commands share.
import * as Flags from '@oclif/core/flags'
import type {InferredFlags} from '@oclif/core/interfaces'

import {REVISIONS} from '../client/revisions.js'

/** Without this, oclif lets a repeatable flag swallow the words after it. */
export const REPEATABLE = {multiple: true, multipleNonGreedy: true} as const

/** Without this, oclif takes piped stdin for a missing argument. */
export const NOT_FROM_STDIN = {ignoreStdin: true} as const

export function parseSeconds(text: string): number | undefined {
  return /^(?:\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : undefined
}

export const seconds = Flags.custom<number>({
  helpValue: 'SECONDS',
  parse: (text) => {
    const value = parseSeconds(text)
    return value === undefined
      ? Promise.reject(new Error(`Expected a number of seconds, not "${text}".`))
      : Promise.resolve(value)
  },
})

export const jsonFlag = {json: Flags.boolean({summary: 'Print the result, or the error, as JSON.'})}

export const validateFlag = {
  validate: Flags.option({options: ['required', 'full', 'off'] as const})({
    default: 'required',
    summary: 'Check required and misspelt arguments, the whole schema, or nothing.',
  }),
}

const helpGroup = 'SERVER'

export const configFlag = {
  config: Flags.string({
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
    helpGroup,
    helpValue: 'NAME',
    summary: 'Force a transport: stdio, script, http, sse or a plugin’s.',
  }),
}

export const serverFlags = {
  ...configFlag,
  ...entryFlags,
  'keep-alive': seconds({
    helpGroup,
    summary: 'Keep the server up until it has been idle this long. Or MCPCLI_KEEP_ALIVE.',
  }),
  login: Flags.boolean({helpGroup, summary: 'If the server wants a login, start it without asking.'}),
  'no-input': Flags.boolean({helpGroup, summary: 'Never ask for anything.'}),
  protocol: Flags.string({helpGroup, helpValue: 'REVISION', options: REVISIONS, summary: 'Force a protocol revision.'}),
  root: Flags.string({...REPEATABLE, helpGroup, helpValue: 'DIR', summary: 'Folder to offer the server as a root.'}),
  server: Flags.string({
    char: 's',
    helpGroup,
    helpValue: 'SERVER',
    summary: 'A configured name, demo, a URL, a script or a command line. Or MCPCLI_SERVER.',
  }),
  timeout: seconds({
    char: 't',
    helpGroup,
    summary:
      'Wait for each reply; 0 waits for ever. The default, 30, starts again on progress; a timeout that you give is a hard limit.',
  }),
  verbose: Flags.boolean({
    char: 'v',
    helpGroup,
    summary: 'Show the server’s stderr and log; -vv adds the messages on the wire.',
  }),
}

/** For commands that reach a remote server only to log in or out. */
export const remoteFlags = {
  ...configFlag,
  header: entryFlags.header,
  server: serverFlags.server,
  transport: entryFlags.transport,
}

/** For commands during which a server may ask a question. */
export const answerFlags = {
  'accept-defaults': Flags.boolean({
    exclusive: ['decline'],
    helpGroup: 'QUESTION',
    summary: 'Accept any form of the server with its defaults.',
  }),
  answer: Flags.string({
    ...REPEATABLE,
    helpGroup: 'QUESTION',
    helpValue: 'key=value',
    summary: 'Answer for a form of the server that has this key.',
  }),
  decline: Flags.boolean({helpGroup: 'QUESTION', summary: 'Decline the server’s questions.'}),
}

export type ServerFlags = Partial<InferredFlags<typeof answerFlags & typeof serverFlags>>
