// The bundle's entry.
import {COMMANDS} from './commands.js'
import {findCommand, runCommand} from './cli/dispatch.js'
import {processContext} from './cli/process-context.js'

/** Resolves to the exit status when all is written, or to undefined when the process must end by itself. */
export async function main(argv: string[]): Promise<number | undefined> {
  // Each press of Tab pays for what is loaded here, so it is no oclif command.
  if (argv[0] === 'tabcomplete') {
    const {answerTab} = await import('./completion/tab.js')
    return answerTab(processContext(), argv.slice(1), async (root) => (await import('./cli/oclif.js')).commandsOf(root))
  }
  const invocation = findCommand(argv)
  if (invocation) return runCommand(invocation, {context: processContext()})
  await (await import('./cli/oclif.js')).runOclif(argv)
  return undefined
}

/** For oclif, which wants the classes by their ids. */
export async function loadCommands(): Promise<Record<string, unknown>> {
  const loaded = Object.entries(COMMANDS).map(async ([id, load]) => [id, (await load()).default] as const)
  return Object.fromEntries(await Promise.all(loaded))
}
