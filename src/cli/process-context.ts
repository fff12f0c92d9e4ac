// The context of an ordinary run, wired to this process's signals.
import {IS_WINDOWS} from '../environment.js'
import {homeFolder} from '../files/folders.js'
import {rewindable} from '../keep-alive/rewind.js'
import {Context} from '../terminal/context.js'
import {onSignals, processCaller} from '../terminal/process-caller.js'

let context: Context | undefined

export function processContext(): Context {
  if (context) return context
  const {interrupts} = (context = new Context(rewindable(processCaller())))
  // Servers that are still running are killed as the process exits.
  onSignals((name) => interrupts.receive(name, (status) => process.exit(status)))
  return context
}

/** Without these oclif looks up the user's account, and throws in a container whose user has none. */
export function fillInAccount(): void {
  if (IS_WINDOWS) return
  process.env.HOME ||= homeFolder(process.env)
  process.env.SHELL ??= '/bin/sh'
}
