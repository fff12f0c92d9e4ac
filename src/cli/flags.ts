// The flags and arguments that several commands share.
import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'
import type {InferredFlags} from '@oclif/core/interfaces'

import {takes} from '../completion/value-kinds.js'
import {REVISIONS} from '../mcp/revisions.js'
import {configFlag, entryFlags, guardFlags} from './entry-flags.js'
import {NOT_FROM_STDIN, REPEATABLE, seconds} from './flag-kinds.js'
import {keepFlags} from './keep-flags.js'

export const jsonFlag = {json: Flags.boolean({summary: 'Print the result, or the error, as JSON.'})}

export const resourceArg = {
  uri: Args.string({
    ...NOT_FROM_STDIN,
    ...takes('resource'),
    description: 'The resource’s URI, or a template that the pairs fill.',
    required: true,
  }),
}

export const validateFlag = {
  validate: Flags.option({options: ['required', 'full', 'off'] as const})({
    default: 'required',
    summary: 'Check required and misspelt arguments, the whole schema, or nothing.',
  }),
}

const helpGroup = 'SERVER'

export const serverFlags = {
  ...configFlag,
  ...entryFlags,
  ...guardFlags,
  ...keepFlags,
  login: Flags.boolean({helpGroup, summary: 'If the server wants a login, start it without asking.'}),
  meta: Flags.string({
    ...REPEATABLE,
    helpGroup,
    helpValue: 'key=value',
    summary: 'Add this to the request’s _meta; key:=json is raw JSON.',
  }),
  'no-input': Flags.boolean({helpGroup, summary: 'Never ask for anything.'}),
  protocol: Flags.string({helpGroup, helpValue: 'REVISION', options: REVISIONS, summary: 'Force a protocol revision.'}),
  record: Flags.string({
    ...takes('file'),
    helpGroup,
    helpValue: 'FILE',
    summary: 'Append each message to this file, which -s FILE.jsonl replays. Or MCPCLI_RECORD.',
  }),
  root: Flags.string({
    ...REPEATABLE,
    ...takes('folder'),
    helpGroup,
    helpValue: 'DIR',
    summary: 'Folder to offer the server as a root.',
  }),
  server: Flags.string({
    ...takes('server'),
    char: 's',
    helpGroup,
    helpValue: 'SERVER',
    summary: 'A configured name, demo, a URL, a script, a recording or a command line. Or MCPCLI_SERVER.',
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
    helpGroup: 'ELICITATION',
    summary: 'Accept every elicitation form with its defaults.',
  }),
  answer: Flags.string({
    ...REPEATABLE,
    helpGroup: 'ELICITATION',
    helpValue: 'key=value',
    summary: 'Answer for an elicitation form that has this key.',
  }),
  decline: Flags.boolean({helpGroup: 'ELICITATION', summary: 'Decline the server’s elicitations.'}),
}

export type ServerFlags = Partial<InferredFlags<typeof answerFlags & typeof serverFlags>>
