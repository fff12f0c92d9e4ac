// Answers one press of Tab. It prints candidates or nothing.
import type {Context} from '../terminal/context.js'
import {cachedSource} from './cached-source.js'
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
  const source = cachedSource(context)
  try {
    await context.stdout.lines(
      await shell.answer(args, (words, options) => complete(context, words, source, {...options, loadCommands})),
    )
    return 0
  } catch {
    return 1
  }
}
