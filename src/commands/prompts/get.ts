import * as Args from '@oclif/core/args'

import {readRawArguments} from '../../arguments/raw.js'
import {NOT_FROM_STDIN} from '../../cli/flag-kinds.js'
import {answerFlags, jsonFlag, serverFlags, validateFlag} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {takes} from '../../completion/value-kinds.js'
import {CliError} from '../../errors.js'
import {printMessages, readPrompt} from '../../explore/prompts.js'
import {fetchListOrNone} from '../../mcp/lists.js'
import {checkArguments} from '../../schema/check-arguments.js'
import {asTyped} from '../../schema/describe.js'
import {serverLine} from '../../text/server-line.js'
import {didYouMean} from '../../text/suggest.js'

export default class PromptsGet extends ServerCommand {
  static override summary = 'Print a prompt’s messages.'
  static override description = 'Arguments are key=value or key@=path, and are always sent as strings.'
  static override usage = 'prompts get NAME [key=value]... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = {
    name: Args.string({...NOT_FROM_STDIN, ...takes('prompt'), description: 'The prompt’s name.', required: true}),
  }
  static override examples = ['mcpcli prompts get plan_trip -s demo city=Paris']
  static override flags = {...serverFlags, ...answerFlags, ...jsonFlag, ...validateFlag}

  protected async execute(): Promise<number> {
    const {context} = this
    const input = await this.read(PromptsGet)
    const {name} = input.args
    const {pairs} = await readRawArguments(context, input.words.slice(1))
    const values = Object.fromEntries(
      pairs.map((pair) => [pair.key, pair.kind === 'text' ? pair.text : asTyped(pair.value)]),
    )

    const interaction = await this.open(input)
    const prompts = (await fetchListOrNone(interaction.call(), 'prompts')).map(readPrompt)
    const prompt = prompts.find((known) => known.name === name)
    if (!prompt) {
      const hint = didYouMean(
        name,
        prompts.map((known) => known.name),
        `See them all with: ${serverLine(['prompts', 'list'], interaction.settings.serverWords)}`,
      )
      throw new CliError('UNKNOWN_PROMPT', `${interaction.server.name} has no prompt "${name}".`, hint)
    }
    await checkArguments(prompt, values, input.flags.validate, (text) => context.stderr.warn(text))

    const outcome = await interaction.request('prompts/get', {name, arguments: values})
    const {result} = outcome
    await (input.flags.json ? context.stdout.json(result) : printMessages(context, result, this.plugins))
    return this.statusOf(outcome)
  }
}
