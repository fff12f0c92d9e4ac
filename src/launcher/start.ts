// Starts the keep-alive process for a command that cannot yet move there by itself.
import {runInKeeper} from '../keep-alive/run-in-keeper.js'
import {Context} from '../terminal/context.js'
import {onSignals, processCaller} from '../terminal/process-caller.js'
import {report} from '../terminal/report.js'

export function start(argv: string[]): Promise<number> {
  const context = new Context(processCaller())
  onSignals((name) => context.interrupts.receive(name, (status) => process.exit(status)))
  return runInKeeper(context, argv).catch((error) => report(error, context, argv.includes('--json')))
}
