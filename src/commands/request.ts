import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {buildArguments} from '../arguments/build.js'
import {readRawArguments} from '../arguments/raw.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {answerFlags, serverFlags} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {takes} from '../completion/value-kinds.js'
import {usageError} from '../errors.js'
import {getOwn} from '../json/values.js'
import {Shape} from '../schema/shape.js'

const STRINGS = {additionalProperties: {type: 'string'}, type: 'object'}
/** Where the protocol wants text inside an object, even if it looks like a number. */
const PARAMS_SCHEMAS = {
  'completion/complete': {properties: {argument: STRINGS, context: {properties: {arguments: STRINGS}}, ref: STRINGS}},
  'prompts/get': {properties: {arguments: STRINGS}},
}

export default class Request extends ServerCommand {
  static override summary = 'Send any request, and print its result as JSON.'
  static override description =
    'The pairs make up its params, as they make up a tool’s arguments in call. With no schema to go by, a plain decimal is a number and the rest is text; key:=json gives any other type.'
  static override usage = 'request METHOD [key=value]... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = {
    method: Args.string({...NOT_FROM_STDIN, description: 'The JSON-RPC method, such as tools/list.', required: true}),
  }
  static override examples = [
    'mcpcli request tools/list -s demo',
    'mcpcli request tools/call -s demo name=add_numbers arguments.a=1 arguments.b=2',
  ]
  static override flags = {
    ...serverFlags,
    ...answerFlags,
    input: Flags.string({
      ...takes('file'),
      helpValue: 'FILE',
      summary: 'JSON object to use as the params (- is stdin). Pairs override it.',
    }),
    json: Flags.boolean({summary: 'Print an error as JSON too.'}),
  }

  protected async execute(): Promise<number> {
    const input = await this.read(Request)
    const {method} = input.args
    if (method === '' || method.includes('='))
      throw usageError('The method is missing.', 'Write mcpcli request METHOD key=value.')
    const raw = await readRawArguments(this.context, input.words.slice(1), input.flags.input)
    const params = buildArguments(raw, Shape.of(getOwn(PARAMS_SCHEMAS, method) ?? {}))

    const outcome = await (await this.open(input)).request(method, params, {isDirect: true})
    const hasFailed = method === 'tools/call' && outcome.result.isError === true
    this.verdict = Number(hasFailed || outcome.declined !== undefined)
    await this.context.stdout.json(outcome.result)
    return (await this.statusOf(outcome)) || this.verdict
  }
}
