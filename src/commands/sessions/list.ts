import {BaseCommand} from '../../cli/base-command.js'
import {jsonFlag} from '../../cli/flags.js'
import {socketFolder} from '../../keep-alive/address.js'
import type {KeptRow} from '../../keep-alive/pool.js'
import {askAll} from '../../keep-alive/queries.js'
import {counted} from '../../text/count.js'
import {printTable} from '../../terminal/table.js'

export default class SessionsList extends BaseCommand {
  static override summary = 'List the servers that --keep-alive is keeping.'
  static override examples = ['mcpcli sessions list']
  static override flags = jsonFlag

  protected async execute(): Promise<void> {
    const {env, stderr, stdout} = this.context
    const {flags} = await this.read(SessionsList)
    const rows = await askAll<KeptRow>(socketFolder(env), {type: 'list'})
    if (flags.json) return stdout.json(rows)
    if (rows.length === 0) stderr.line('No server is being kept.')
    return printTable(stdout, rows.map(cellsOf))
  }
}

function cellsOf({commands, cwd = '', expiresAt, id, server}: KeptRow): string[] {
  const state = expiresAt
    ? `ends in ${Math.max(0, Math.round((Date.parse(expiresAt) - Date.now()) / 1000))} s`
    : 'in use'
  return [id, server, state, counted(commands, 'command'), cwd]
}
