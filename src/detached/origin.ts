// What a handle remembers of its server, how that server is found again, and which callers may follow the task.
import {isAbsolute} from 'node:path'

import {CliError, hasCode} from '../errors.js'
import {absolutePath} from '../files/folders.js'
import {sha256} from '../json/hash.js'
import {filterTools} from '../mcp/tool-filter.js'
import {isLocked, namedConfig} from '../servers/config.js'
import {lockedError} from '../servers/locked.js'
import {type Choice, resolveServer} from '../servers/resolve.js'
import {applyOverrides, type Overrides, runsLocally, type Server} from '../servers/server.js'
import type {User} from '../servers/user.js'
import type {Origin, TaskRecord} from './store.js'

/** The flags by which a caller chooses a server, or limits itself. */
export type OriginFlags = Overrides & Pick<Choice, 'config' | 'no-input' | 'server' | 'timeout'>
export type GuardFlags = Pick<OriginFlags, 'config' | 'read-only'>

export const LIST_HINT = 'See the tasks that you can follow: mcpcli tasks list'

export function originOf(user: User, server: Server, flags: OriginFlags): Origin {
  const {env = [], header = [], protocol, transport} = flags
  const {roots = []} = server
  const name = shownName(user, server)
  const address = addressOf(server)
  return {
    name,
    folder: user.cwd,
    config: absoluteConfig(user, flags.config),
    entryFile: server.configPath,
    address,
    isAltered: [...env, ...header, ...roots].length > 0 || (protocol ?? transport) !== undefined,
    isReachable: address !== undefined && header.length === 0 && name === server.name,
    protocol,
    roots,
    transport,
  }
}

/** The flags that choose the server, for hints. */
export function serverWordsOf({config, name}: Origin): string[] {
  return ['-s', name, ...(config === undefined ? [] : ['-c', config])]
}

/** Resolves a hosted server anew: as `--server` names it or, without that flag, as the task's call did. */
export async function resolveAgain(user: User, origin: Origin, flags: OriginFlags): Promise<Server> {
  const server =
    flags.server === undefined
      ? await resolveServer(inFolder(user, origin, origin.config), {...flags, config: undefined, server: origin.name})
      : await resolveServer(user, flags)
  // A task's id can be as good as a token, so no other server gets it.
  if (addressOf(server) === origin.address) return server
  const message =
    flags.server === undefined
      ? `${origin.name} has another URL than when the task was started.`
      : `That is not the server of this task, which runs on ${origin.name}.`
  throw new CliError('UNKNOWN_SERVER', message, 'Give the task’s server with --server URL.')
}

/** Holds a caller to its own lock, tool filter and read-only mode, whoever started the task. */
export class Guard {
  #isLocked?: Promise<boolean>
  readonly #servers = new Map<string, Promise<Server | undefined>>()

  constructor(
    private readonly user: User,
    private readonly flags: GuardFlags,
  ) {}

  /** Undefined when the caller could have made this call itself. */
  async refusalOf({origin, tool}: TaskRecord): Promise<CliError | undefined> {
    const {flags, user} = this
    const server = (await (this.#isLocked ??= isLocked(user, flags.config)))
      ? await this.#lockedServer(origin)
      : {entry: {}, isKnown: false, name: origin.name}
    if (!server) return lockedError('That task', LIST_HINT)
    const {filter = {}} = applyOverrides(server, {'read-only': flags['read-only']}, user)
    if (filterTools(filter, [{annotations: {readOnlyHint: tool.isReadOnly}, name: tool.name}]).length > 0)
      return undefined
    return new CliError('UNKNOWN_TASK', 'That task is of a tool that cannot be called here.', LIST_HINT)
  }

  /** The locked config's own server, if the task runs on that, exactly as written. */
  async #lockedServer(origin: Origin): Promise<Server | undefined> {
    const {entryFile, isAltered, name} = origin
    if (entryFile === undefined || isAltered) return undefined
    if (!this.#servers.has(name)) {
      const user = inFolder(this.user, origin, absoluteConfig(this.user))
      const choice = {config: absoluteConfig(this.user, this.flags.config), server: name, skipsCommands: true}
      const resolving = resolveServer(user, {...choice, 'no-input': true}).catch((error: Error) =>
        hasCode(error, 'LOCKED', 'UNKNOWN_SERVER') ? undefined : Promise.reject(error),
      )
      this.#servers.set(name, resolving)
    }
    const server = await this.#servers.get(name)
    return server?.configPath === entryFile ? server : undefined
  }
}

function absoluteConfig(user: User, flag?: string): string | undefined {
  const named = namedConfig(user, flag)
  return named === undefined ? undefined : absolutePath(named, user)
}

/** Undefined for a server that is not hosted. The parts of a URL that usually hold a credential do not count. */
function addressOf({entry}: Server): string | undefined {
  if (runsLocally(entry)) return undefined
  const {origin, pathname} = new URL(entry.url!)
  return sha256(origin + pathname).slice(0, 16)
}

/** The user, as if in the folder where the task was started, and with this for MCPCLI_CONFIG. */
function inFolder(user: User, {folder}: Origin, config?: string): User {
  const {env, person, secrets, signal} = user
  return {cwd: folder, env: {...env, MCPCLI_CONFIG: config}, person, secrets, signal, warn: (text) => user.warn(text)}
}

function shownName({secrets}: User, {entry: {args = [], command = '', url}, isKnown, name}: Server): string {
  if (isKnown) return name
  // A script's relative path would mean nothing in another folder.
  if (url === undefined) return secrets.mask(args.length === 0 && isAbsolute(command) ? command : name)
  return secrets.mask(name.replace(/[?#].*/s, '').replace(/(?<=:\/\/)[^/]*@/, ''))
}
