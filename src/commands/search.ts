import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {guardFlags} from '../cli/entry-flags.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {jsonFlag, remoteFlags, serverFlags} from '../cli/flags.js'
import {ServerCommand, type ServerInput} from '../cli/server-command.js'
import {usageError} from '../errors.js'
import {onAllServers} from '../explore/all-servers.js'
import {isAppOnly} from '../explore/tool-summary.js'
import type {JsonObject} from '../json/values.js'
import {fetchListOrNone} from '../mcp/lists.js'
import {asJson, bestTools, type Found, printFound} from '../search/results.js'
import {searchableTools} from '../search/tools.js'
import {resolveServer} from '../servers/resolve.js'
import type {Server} from '../servers/server.js'
import {commandLine} from '../text/command-line.js'

type Resolve = () => Promise<Server>
type SearchInput = ServerInput & {flags: {refresh: boolean}; words: string[]}

export default class Search extends ServerCommand {
  static override summary = 'Find the tools for a job, in all your servers.'
  static override description =
    'Ranks the tools of every trusted server. It reads the lists that earlier commands fetched, and starts a server only when its list is missing or over a day old.'
  static override usage = 'search WORDS... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = {
    words: Args.string({...NOT_FROM_STDIN, description: 'Keywords, or a whole sentence.', required: true}),
  }
  static override examples = [
    'mcpcli search weather -s demo',
    'mcpcli search "open a pull request for my branch"',
    'mcpcli search screenshot --limit 10 --json',
  ]
  static override flags = {
    ...remoteFlags,
    ...guardFlags,
    ...jsonFlag,
    env: serverFlags.env,
    limit: Flags.integer({default: 5, helpValue: 'N', min: 1, summary: 'How many tools to print.'}),
    'no-input': serverFlags['no-input'],
    refresh: Flags.boolean({summary: 'Fetch every list again.'}),
    record: serverFlags.record,
    timeout: serverFlags.timeout,
    verbose: serverFlags.verbose,
  }

  protected override readonly canKeep = false

  protected async execute(): Promise<void> {
    const {context} = this
    const {flags, raw, words} = await this.read(Search)
    const query = words.join(' ')
    if (query.trim() === '')
      throw usageError('There is nothing to search for.', 'Give words: mcpcli search read a file')
    const isOneServer = (flags.server ?? (context.env.MCPCLI_SERVER || undefined)) !== undefined
    // A header or a variable is meant for one server, and may be its credential.
    if (!isOneServer && (flags.env ?? flags.header ?? flags.transport))
      throw usageError('-e, -H and --transport are for one server.', 'Name it with --server.')

    const input = {flags: {...flags, 'no-input': flags['no-input'] || !isOneServer}, raw, words}
    const toolsOf = (described: Server, resolveInFull: Resolve): Promise<Found[]> =>
      this.#toolsOf(input, described, resolveInFull)
    const choice = {...flags, skipsCommands: true}
    const lists = isOneServer
      ? [await toolsOf(await resolveServer(context, choice), () => resolveServer(context, flags))]
      : (await onAllServers(context, choice, toolsOf)).results.map(({value}) => value)

    const tools = lists.flat().filter(({tool}) => flags.json || !isAppOnly(tool))
    const best = bestTools(query, tools).slice(0, flags.limit)
    await (flags.json ? context.stdout.json(best.map(asJson)) : printFound(context.stdout, best))
    if (lists.length === 0) context.stderr.line('No server was searched. See mcpcli servers, or try --server demo.')
    else if (best.length === 0 && !flags.json) context.stderr.line('No tool matches.')
  }

  /** An entry's own commands, which may ask for a password, run only if its server has to start. */
  async #toolsOf(input: SearchInput, described: Server, resolveInFull: Resolve): Promise<Found[]> {
    const server = await this.resolve(input.flags, described)
    const tools = await searchableTools(this.context, server, {
      fetch: async () => this.#fetch(input, described.hasPendingCommands ? await resolveInFull() : described),
      isRefresh: input.flags.refresh,
      retryLine: () => commandLine(['search', '--refresh', ...this.serverWords(input, server), '--', ...input.words]),
    })
    const name = server.isKnown ? server.name : this.context.secrets.mask(server.name)
    return tools.map((tool) => ({server: name, tool}))
  }

  async #fetch(input: ServerInput, server: Server): Promise<JsonObject[]> {
    const interaction = await this.open(input, {server})
    return fetchListOrNone(interaction.call(), 'tools').finally(() => this.release(interaction))
  }
}
