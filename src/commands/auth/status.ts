import {clientCredentialsOf} from '../../auth/client-credentials.js'
import {loginsOf} from '../../auth/current-login.js'
import {loginLine} from '../../auth/login-line.js'
import {remoteFor} from '../../auth/remote-for.js'
import {statusOf, statusRows} from '../../auth/status.js'
import {type Login, readAllTokenFiles} from '../../auth/store.js'
import {configFlag} from '../../cli/entry-flags.js'
import {jsonFlag, serverFlags} from '../../cli/flags.js'
import {ServerCommand, type ServerInput} from '../../cli/server-command.js'
import {CliError} from '../../errors.js'
import {printTable} from '../../terminal/table.js'

export default class Status extends ServerCommand {
  static override summary = 'Show the stored logins, or that of one server.'
  static override description =
    'It asks no server, and shows no token. With --server, the exit status is 1 unless that server has a login that works or can be renewed.'

  static override usage = 'auth status [--server SERVER] [FLAGS]'
  static override examples = ['mcpcli auth status', 'mcpcli auth status -s https://mcp.example.com/mcp --json']
  static override flags = {...configFlag, ...jsonFlag, server: serverFlags.server}

  protected override readonly canKeep = false

  protected async execute(): Promise<number> {
    const {env, stderr, stdout} = this.context
    const input = await this.read(Status)
    const isOfOne = Boolean(input.flags.server ?? env.MCPCLI_SERVER)
    const logins = isOfOne ? await this.#loginsOfOne(input) : this.#allLogins()
    const statuses = logins.map((login) => statusOf(login, clientCredentialsOf(env)))
    if (input.flags.json) await stdout.json(statuses)
    else if (statuses.length === 0) stderr.line('There is no login. Make one with mcpcli auth login -s SERVER.')
    else await printTable(stdout, statuses.flatMap((status) => [[''], ...statusRows(status)]).slice(1))
    return Number(isOfOne && statuses.every(({state}) => state === 'expired'))
  }

  #allLogins(): Login[] {
    const {failures, logins} = readAllTokenFiles(this.context.env)
    for (const {error} of failures) this.context.stderr.warn(`${error.message} ${error.hint}`)
    return logins
  }

  async #loginsOfOne(input: ServerInput): Promise<Login[]> {
    const server = await this.resolve(input.flags)
    const url = remoteFor(server.entry, this.context).url!
    const logins = loginsOf(this.context.env, url)
    if (logins.length > 0) return logins
    const hint = `Run: ${loginLine(this.serverWords(input, server))}`
    throw new CliError('AUTH_REQUIRED', `There is no login to ${server.name}.`, hint)
  }
}
