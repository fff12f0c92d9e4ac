import {relative} from 'node:path'
import type {AsyncCompleter} from 'node:readline'

import * as Flags from '@oclif/core/flags'

import {answerFlags, serverFlags} from '../cli/flags.js'
import {LineCommand} from '../cli/line-command.js'
import {strictFlag} from '../cli/output-flags.js'
import {hasCode, isInterrupt} from '../errors.js'
import type {Activity} from '../shell/edits.js'
import {readAction} from '../shell/grammar.js'
import type {Watcher} from '../shell/watcher.js'
import {counted} from '../text/count.js'
import {oneLine, truncate} from '../text/escape.js'

export default class Shell extends LineCommand {
  static override summary = 'Work with one server, line by line, over one connection.'
  static override description = `A line is TOOL key=value…, or list, describe, info, resources …, prompts …, request, restart, help or exit. With piped input it runs the lines, stops at the first that fails, and then exits 1.`
  static override usage = 'shell [--server SERVER] [FLAGS]'
  static override examples = [
    'mcpcli shell -s ./server.py --watch',
    "echo 'add_numbers a=1 b=2' | mcpcli shell -s demo",
  ]
  static override flags = {
    ...serverFlags,
    ...answerFlags,
    ...strictFlag,
    'keep-going': Flags.boolean({summary: 'With piped input, run the lines after one that fails.'}),
    watch: Flags.boolean({summary: 'Start the server again when a file under its folder changes.'}),
  }

  #watcher?: Watcher

  protected override async cleanUp(): Promise<unknown> {
    await this.#watcher?.close()
    return super.cleanUp()
  }

  protected async execute(): Promise<number> {
    const {context} = this
    const {prompter} = context
    const {flags, raw} = await this.read(Shell)
    const {watch, ...inherited} = flags
    // Piped lines are commands, and must never be taken for answers.
    const input = {flags: {...inherited, 'no-input': flags['no-input'] || !prompter.hasPerson}, raw}
    await this.acquire({context, input, isStrict: flags.strict})
    if (watch) await this.#watch()
    await this.#inTurn('start', () => this.start()).catch(async (error: unknown) => {
      // The next edit may fix the server.
      if (!watch || !prompter.hasPerson || isInterrupt(error)) throw error
      await this.report(error)
    })
    const nextLine = prompter.hasPerson ? await this.#editor() : (): Promise<string | undefined> => prompter.nextLine()

    let hasFailed = false
    for (let line, number = 1; (line = await nextLine()) !== undefined; number++) {
      const outcome = await this.#runLine(line)
      if (outcome === 'exit') break
      if (context.signal.aborted) return outcome || this.report(context.signal.reason)
      hasFailed ||= outcome !== 0
      if (hasFailed && !prompter.hasPerson && !flags['keep-going']) {
        context.stderr.line(`Stopped at line ${number}. Pass --keep-going to run the lines after a failure.`)
        break
      }
      if (outcome !== 0 && prompter.hasPerson && this.interaction.connection.failure)
        context.stderr.line('Type restart to start the server again.')
    }
    return Number(hasFailed && !prompter.hasPerson)
  }

  async #editor(): Promise<() => Promise<string | undefined>> {
    const {interrupts, prompter, stderr} = this.context
    const [{completeLine}, {History}] = await Promise.all([
      import('../shell/completer.js'),
      import('../shell/history.js'),
    ])
    const history = new History(this.context)
    const completer: AsyncCompleter = (line, done) =>
      void completeLine(this.interaction, line).then((result) => done(null, result))
    stderr.line(stderr.paint.dim('Type a tool’s name and its arguments, or help. Tab completes.'))

    return async () => {
      try {
        const prompt = `${stderr.paint.cyan(truncate(oneLine(this.title ?? this.interaction.server.name), 30))}> `
        const line = await interrupts.scoped(() => prompter.ask(prompt, {completer, history: history.lines}))
        if (line) await history.save(line)
        return line
      } catch (error) {
        if (hasCode(error, 'INTERRUPTED') && !this.context.signal.aborted) return ''
        throw error
      }
    }
  }

  #inTurn<T>(activity: Activity, work: () => Promise<T>): Promise<T> {
    return this.#watcher ? this.#watcher.run(activity, work) : work()
  }

  async #restartFor([first, ...others]: string[]): Promise<void> {
    const {cwd, prompter, stderr} = this.context
    const more = others.length > 0 ? ` and ${counted(others.length, 'more file')}` : ''
    await prompter.interject(async () => {
      stderr.line(`${oneLine(relative(cwd, first!))}${more} changed. Restarting the server.`)
      await this.restart().catch((error: unknown) => this.report(error))
    })
  }

  #runLine(line: string): Promise<'exit' | number> {
    const {interrupts, prompter} = this.context
    const attempt = async (): Promise<'exit' | number> => {
      const action = readAction(line)
      if (action === 'exit') return action
      if (action === 'nothing') return 0
      return (await this.#inTurn(action === 'restart' ? 'start' : 'line', () => this.runAction(action))).status
    }
    const run = (): Promise<'exit' | number> => attempt().catch((error: unknown) => this.report(error))
    // Ctrl-C ends only the line for a person, and all of a script.
    return prompter.hasPerson ? interrupts.scoped(run) : run()
  }

  async #watch(): Promise<void> {
    const {context} = this
    const [{Watcher}, {watchedPaths}] = await Promise.all([
      import('../shell/watcher.js'),
      import('../shell/watched-paths.js'),
    ])
    const paths = watchedPaths(this.interaction.server)
    this.#watcher = new Watcher(paths, {
      onError: ({message}) => context.warn(message),
      restart: (edited) => this.#restartFor(edited),
    })
    await this.#watcher.open(context.signal)
    context.stderr.line(context.stderr.paint.dim(`Watching ${paths.folders.map(oneLine).join(' and ')}`))
  }
}
