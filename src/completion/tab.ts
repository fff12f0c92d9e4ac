// Answers one press of Tab. It prints candidates or nothing.
import type {Context} from '../terminal/context.js'
import {inBackground} from './background.js'
import {complete} from './complete.js'
import type {CommandLoader} from './manifests.js'
import {SHELLS} from './shells.js'

export async function answerTab(
  context: Context,
  [name = '', ...args]: string[],
  loadCommands: CommandLoader,
): Promise<number> {
  const shell = SHELLS.get(name)
  if (!shell) return 2
  const {askServer, source} = inBackground(context)
  try {
    await context.stdout.lines(
      await shell.answer(args, (words, options) =>
        complete(context, words, source, {...options, askServer, loadCommands}),
      ),
    )
    return 0
  } catch {
    return 1
  }
}
