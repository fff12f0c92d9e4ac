import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {readJsonFile} from '../arguments/raw.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {jsonFlag, serverFlags} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {takes} from '../completion/value-kinds.js'
import {compareOffers} from '../diff/compare.js'
import {reportLines} from '../diff/report.js'
import {howToSave, type Offer, readOffer} from '../diff/snapshot.js'
import {takeSnapshot, toolDefinitions} from '../diff/take-snapshot.js'
import {usageError} from '../errors.js'
import {inputName} from '../files/read.js'
import type {Call} from '../mcp/call.js'
import {filterTools} from '../mcp/tool-filter.js'

export default class Diff extends ServerCommand {
  static override summary = 'Compare a server with a saved snapshot or tool list, and exit 1 on a breaking change.'
  static override description = howToSave()
  static override usage = 'diff OLD [NEW | --server SERVER] [FLAGS]'
  static override args = {
    old: Args.string({
      ...NOT_FROM_STDIN,
      ...takes('file'),
      description: 'File with the output of info --snapshot or list --json.',
      required: true,
    }),
    new: Args.string({
      ...NOT_FROM_STDIN,
      ...takes('file'),
      description: 'File to compare it with, in place of a server.',
    }),
  }

  static override examples = ['mcpcli diff snapshot.json -s demo', 'mcpcli diff v1.json v2.json --strict']
  static override flags = {
    ...serverFlags,
    ...jsonFlag,
    strict: Flags.boolean({summary: 'Exit 1 on any change at all.'}),
  }

  protected async execute(): Promise<number> {
    const {stderr, stdout} = this.context
    const input = await this.read(Diff)
    const {args, flags} = input
    if (args.new !== undefined && flags.server !== undefined)
      throw usageError('Both a second file and --server were given.', 'Drop one of the two.')
    const interaction = args.new === undefined ? await this.open(input) : undefined
    const saved = await this.#readFile(args.old, interaction?.settings.serverWords)
    // A tool that a guard hides has not been removed.
    const before = {...saved, tools: filterTools(interaction?.server.filter ?? {}, saved.tools)}
    const after = interaction ? await askServer(interaction.call(), before) : await this.#readFile(args.new!)
    if ('snapshotVersion' in before !== 'snapshotVersion' in after)
      stderr.warn('Only tools were compared, since one of the files is a tool list and no snapshot.')
    const changes = compareOffers(before, after)
    this.verdict = Number(changes.some(({kind}) => flags.strict || kind === 'breaking'))

    await (flags.json ? stdout.json(changes) : stdout.lines(reportLines(changes, stdout.paint)))
    return this.verdict
  }

  async #readFile(path: string, serverWords?: string[]): Promise<Offer> {
    return readOffer(await readJsonFile(this.context, path, howToSave(serverWords)), inputName(path), serverWords)
  }
}

/** Asks only for what the saved file can be compared with. */
async function askServer(call: Call, saved: Offer): Promise<Offer> {
  return 'snapshotVersion' in saved ? takeSnapshot(call) : {tools: await toolDefinitions(call)}
}
