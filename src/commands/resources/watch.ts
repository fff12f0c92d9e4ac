import {readRawArguments} from '../../arguments/raw.js'
import {answerFlags, jsonFlag, resourceArg, serverFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {printResource, uriOf} from '../../explore/resources.js'
import {stringifyJson} from '../../json/exact.js'
import {watchResource} from '../../mcp/watch.js'

export default class ResourcesWatch extends ServerCommand {
  static override summary = 'Print a resource, and again each time that it changes, until Ctrl-C.'
  static override description = 'With --json, each version is one line.'
  static override usage = 'resources watch URI [key=value]... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = resourceArg
  static override examples = ['mcpcli resources watch file:///var/log/app.log -s logs']
  static override flags = {...serverFlags, ...answerFlags, ...jsonFlag}

  protected async execute(): Promise<void> {
    const input = await this.read(ResourcesWatch)
    const {pairs} = await readRawArguments(this.context, input.words.slice(1))
    const call = (await this.open(input, {asksAfresh: true})).call()
    for await (const result of watchResource(call, await uriOf(call, input.args.uri, pairs)))
      await (input.flags.json
        ? this.context.stdout.line(stringifyJson(result))
        : printResource(this.context, result, this.plugins, true))
  }
}
