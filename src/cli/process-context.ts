// The context of an ordinary run, wired to this process's signals.
import {EXIT_STATUS} from '../errors.js'
import {homeFolder} from '../files/folders.js'
import {Context} from '../terminal/context.js'
import {SIGNAL_CODES, type SignalName} from '../terminal/interrupts.js'
import {processCaller} from '../terminal/process-caller.js'

let context: Context | undefined

export function processContext(): Context {
  if (context) return context
  const {interrupts} = (context = new Context(processCaller()))
  for (const name of Object.keys(SIGNAL_CODES) as SignalName[])
    process.on(name, () => {
      // A second Ctrl-C does not wait for anything. Servers are killed as the process exits.
      if (!interrupts.raise(name) && name === 'SIGINT') process.exit(EXIT_STATUS.INTERRUPTED)
    })
  return context
}

/** Without these oclif looks up the user's account, and throws in a container whose user has none. */
export function fillInAccount(): void {
  if (process.platform === 'win32') return
  process.env.HOME ||= homeFolder(process.env)
  process.env.SHELL ??= '/bin/sh'
}
