// Runs a command in a keep-alive process, and starts that process when there is none.
import {type ChildProcess, spawn, type StdioOptions} from 'node:child_process'
import {closeSync, existsSync, openSync, readdirSync} from 'node:fs'

import {IS_WINDOWS} from '../environment.js'
import {CliError} from '../errors.js'
import {EXECUTABLE} from '../package.js'
import type {Context} from '../terminal/context.js'
import {abortable, sleep} from '../waiting.js'
import {type Address, addressPath, makePrivateFolder, readRecord, runtimeFolder} from './address.js'
import {runShell} from './caller-shell.js'
import {reportFailure} from './failure.js'
import {forward, type Forwarded} from './forward.js'
import {rewound} from './rewind.js'
import {processTraits, type Traits} from './traits.js'

const MOST_STARTS = 5
const START_MS = 30_000
const POLL_MS = 4

/** Resolves to the exit status. */
export async function runInKeeper(context: Context, argv: string[], address?: Address): Promise<number> {
  const {interrupts, signal} = context
  await context.stderr.flush()
  const command: Forwarded = {
    argv,
    caller: rewound(context.caller),
    onStart(relay) {
      signal.throwIfAborted()
      interrupts.relay = relay
    },
    report: reportFailure,
    runShell,
  }
  try {
    const status = await abortable(address ? forward(address, command) : forwardToOwn(context, command), signal)
    if (status !== undefined) return status
    const hint = 'See what is still kept with: mcpcli sessions list'
    throw new CliError('CONNECTION_LOST', 'The kept server has just ended.', hint, {unsent: true})
  } finally {
    interrupts.relay = undefined
  }
}

/** Of several processes that start at once, one stays. It may also be just leaving when it is reached. */
async function forwardToOwn({env, signal}: Context, command: Forwarded): Promise<number> {
  const folder = runtimeFolder(env)
  const traits = processTraits(env)
  makePrivateFolder(folder)
  let starts = 0
  let isStarting = false
  for (const deadline = Date.now() + START_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    signal.throwIfAborted()
    const address = readRecord<Address>(addressPath(folder, traits))
    const status = address && (await forward(address, command))
    if (status !== undefined) return status
    if (isStarting) continue
    if (++starts > MOST_STARTS) break
    isStarting = true
    const ended = (): void => void (isStarting = false)
    startKeeper(folder, traits).on('exit', ended).on('error', ended).unref()
  }
  const hint = 'Check that the folder has room and can hold a socket, or run with --keep-alive 0.'
  throw new CliError('START_FAILED', `The keep-alive process did not start in ${folder}.`, hint)
}

function startKeeper(folder: string, traits: Traits): ChildProcess {
  const start = (stdio: StdioOptions): ChildProcess =>
    spawn(process.execPath, [EXECUTABLE, 'sessions', 'serve', folder, JSON.stringify(traits)], {
      cwd: '/',
      detached: true,
      stdio,
      windowsHide: true,
    })
  if (IS_WINDOWS || !existsSync('/dev/fd')) return start('ignore')

  // A child inherits what the caller's shell had open, such as a file under flock. Node can only put another in its place.
  const inherited = new Set(readdirSync('/dev/fd').map(Number))
  const nothing = openSync('/dev/null', 'r')
  try {
    const length = Math.max(...inherited) + 1
    return start(
      Array.from({length}, (_, descriptor) => (descriptor > 2 && inherited.has(descriptor) ? nothing : 'ignore')),
    )
  } finally {
    closeSync(nothing)
  }
}
