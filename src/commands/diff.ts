import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {readJsonFile} from '../arguments/raw.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {jsonFlag, serverFlags} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {listTools} from '../mcp/tools.js'
import {KINDS} from '../diff/changes.js'
import {diffTools} from '../diff/tools.js'
import {CliError, usageError} from '../errors.js'
import {inputName} from '../files/read.js'
import {asObject, type JsonObject} from '../json/values.js'
import {oneLine} from '../text/escape.js'

const HOW_TO_SAVE = 'Make the file with: mcpcli list --json --server SERVER > tools.json'

export default class Diff extends ServerCommand {
  static override summary = 'Compare a server’s tools with a saved list, and exit 1 on a breaking change.'
  static override description = HOW_TO_SAVE
  static override usage = 'diff OLD [NEW | --server SERVER] [FLAGS]'
  static override args = {
    old: Args.string({...NOT_FROM_STDIN, description: 'File with the output of list --json.', required: true}),
    new: Args.string({...NOT_FROM_STDIN, description: 'File to compare it with, in place of a server.'}),
  }

  static override examples = ['mcpcli diff tools.json -s demo', 'mcpcli diff v1.json v2.json --strict']
  static override flags = {
    ...serverFlags,
    ...jsonFlag,
    strict: Flags.boolean({summary: 'Exit 1 on any change at all.'}),
  }

  protected async execute(): Promise<number> {
    const {stdout} = this.context
    const input = await this.read(Diff)
    const {args, flags} = input
    if (args.new !== undefined && flags.server !== undefined)
      throw usageError('Both a second file and --server were given.', 'Drop one of the two.')
    const before = await this.#readList(args.old)
    const after =
      args.new === undefined
        ? (await listTools((await this.open(input)).call())).map(({definition}) => definition)
        : await this.#readList(args.new)
    const changes = diffTools(before, after)

    if (flags.json) await stdout.json(changes)
    else {
      const colours = {breaking: stdout.paint.red, compatible: stdout.paint.green, unclassified: stdout.paint.yellow}
      const lines = changes.map(
        ({kind, message, path, tool}) =>
          `${colours[kind](kind.padEnd(12))} ${oneLine(`${tool}${path && ` ${path}`}: ${message}`)}`,
      )
      const tally = KINDS.map((kind) => `${changes.filter((change) => change.kind === kind).length} ${kind}`).join(', ')
      await stdout.lines([...lines, changes.length > 0 ? `${tally}.` : 'No changes.'])
    }
    return Number(changes.some(({kind}) => flags.strict || kind === 'breaking'))
  }

  async #readList(path: string): Promise<JsonObject[]> {
    const value = await readJsonFile(this.context, path, HOW_TO_SAVE)
    // Also the result of tools/list, which other clients save.
    const tools = asObject(value).tools ?? value
    if (Array.isArray(tools) && tools.every((tool) => typeof asObject(tool).name === 'string'))
      return tools as JsonObject[]
    throw new CliError('BAD_INPUT', `${inputName(path)} does not hold a list of tools.`, HOW_TO_SAVE)
  }
}
