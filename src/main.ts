// The bundle's entry.
import type {Config} from '@oclif/core/config'

import {commandFinder} from './cli/dispatch.js'
import {processContext} from './cli/process-context.js'
import {COMMANDS} from './commands.js'
import type {ShellRequest} from './keep-alive/caller-shell.js'
import type {Failure} from './keep-alive/failure.js'
import type {ShellResult} from './servers/user.js'

const findCommand = commandFinder(COMMANDS)

/** Resolves to the exit status when all is written, or to undefined when the process must end by itself. */
export async function main(argv: string[]): Promise<number | undefined> {
  // Each press of Tab pays for what is loaded here, so it is no oclif command.
  if (argv[0] === 'tabcomplete') {
    const {answerTab} = await import('./completion/tab.js')
    return answerTab(processContext(), argv.slice(1), async (root) => (await import('./cli/oclif.js')).commandsOf(root))
  }
  const run = findCommand(argv)
  if (run) return run({context: processContext()})
  await (await import('./cli/oclif.js')).runOclif(argv)
  return undefined
}

/** For oclif, which wants the classes by their ids, and constructs a command from its words and a config alone. */
export async function loadCommands(): Promise<Record<string, unknown>> {
  const {withValueKinds} = await import('./completion/value-kinds.js')
  const loaded = Object.entries(COMMANDS).map(async ([id, load]) => {
    const command = new Proxy(withValueKinds((await load()).default), {
      construct: (Command, [argv, config]: [string[], Config]) =>
        new Command(argv, config, {context: processContext()}, findCommand),
    })
    return [id, command] as const
  })
  return Object.fromEntries(await Promise.all(loaded))
}

/** For the launcher, which holds no code that prints an error. */
export async function reportKeeperFailure(failure: Failure): Promise<number> {
  return (await import('./keep-alive/failure.js')).reportFailure(failure)
}

/** For the launcher too, when a kept command needs a secret from a command. */
export async function runKeeperShell(request: ShellRequest): Promise<ShellResult> {
  return (await import('./keep-alive/caller-shell.js')).runShell(request)
}
