import {BaseCommand} from '../../cli/base-command.js'
import {jsonFlag} from '../../cli/flags.js'
import {silentKeeper} from '../../keep-alive/forward.js'
import type {KeptRow} from '../../keep-alive/kept.js'
import {answersIn, listKept, silentIn} from '../../keep-alive/queries.js'
import {printTable} from '../../terminal/table.js'
import {counted} from '../../text/count.js'

export default class SessionsList extends BaseCommand {
  static override summary = 'List the servers that are being kept alive.'
  static override examples = ['mcpcli sessions list']
  static override flags = jsonFlag

  protected async execute(): Promise<void> {
    const {env, stderr, stdout} = this.context
    const {flags} = await this.read(SessionsList)
    const replies = await listKept(env)
    const rows = answersIn(replies)
    const silent = silentIn(replies)
    for (const {hint, message} of silent.map(silentKeeper)) stderr.warn(`${message} ${hint}`)

    if (flags.json) return stdout.json([...rows, ...silent.map(({id, pid}) => ({id, pid, silent: true}))])
    if (rows.length + silent.length === 0) stderr.line('No server is being kept.')
    const silentCells = silent.map(({id, pid}) => [id, `(process ${pid})`, '', 'does not answer', '', ''])
    return printTable(
      stdout,
      [...rows.map(cellsOf), ...silentCells],
      ['ID', 'SERVER', 'SESSION', 'STATE', 'USED BY', 'FOLDER'],
    )
  }
}

function cellsOf({commands, cwd = '', expiresAt, id, server, session = ''}: KeptRow): string[] {
  const state = expiresAt
    ? `ends in ${Math.max(0, Math.round((Date.parse(expiresAt) - Date.now()) / 1000))} s`
    : 'in use'
  return [id, server, session, state, counted(commands, 'command'), cwd]
}
