// An editor's entry `github` that runs `mcpcli serve -s github` would find itself, and start itself without end.
// Each bridge therefore hands its server the entries that led to it.
import type {Environment} from '../environment.js'
import {CliError} from '../errors.js'
import {checksum} from '../json/hash.js'
import {runsLocally, type Server} from '../servers/server.js'

const CHAIN = 'MCPCLI_SERVE_CHAIN'

export function refuseLoop(server: Server, env: Environment): void {
  if (!env[CHAIN]?.split(',').includes(linkOf(server))) return
  throw new CliError(
    'CONFIG',
    `${server.name} runs mcpcli serve, which finds ${server.name} again: a loop.`,
    'In that entry, give serve the real server after -s: its URL, its command line, or an entry of another name.',
  )
}

/** The server, with itself at the end of the chain in its environment. */
export function chained(server: Server, env: Environment): Server {
  const {entry} = server
  const chain = [env[CHAIN], linkOf(server)].filter(Boolean).join(',')
  return runsLocally(entry) ? {...server, entry: {...entry, env: {...entry.env, [CHAIN]: chain}}} : server
}

/** The environment does not count, since a launcher such as npx changes it at each level. */
function linkOf({configPath, entry, identity = entry, name}: Server): string {
  const {args, command, url} = identity
  return checksum([configPath, name, command, args, url, entry.cwd])
}
