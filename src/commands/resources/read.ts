import * as Args from '@oclif/core/args'

import {NOT_FROM_STDIN} from '../../cli/flag-kinds.js'
import {answerFlags, jsonFlag, serverFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {printResource} from '../../explore/resources.js'

export default class ResourcesRead extends ServerCommand {
  static override summary = 'Print a resource.'
  static override description = 'A pipe or a file gets its exact bytes. On a terminal, a binary resource is described.'
  static override usage = 'resources read URI [--server SERVER] [FLAGS]'
  static override args = {uri: Args.string({...NOT_FROM_STDIN, description: 'The resource’s URI.', required: true})}
  static override examples = ['mcpcli resources read demo://cities.csv -s demo']
  static override flags = {...serverFlags, ...answerFlags, ...jsonFlag}

  protected async execute(): Promise<number> {
    const input = await this.read(ResourcesRead)
    const outcome = await (await this.open(input)).request('resources/read', {uri: input.args.uri})
    const {result} = outcome
    await (input.flags.json ? this.context.stdout.json(result) : printResource(this.context, result, this.plugins))
    return this.statusOf(outcome)
  }
}
