import type {AsyncCompleter} from 'node:readline'

import * as Flags from '@oclif/core/flags'

import type {Host} from '../cli/base-command.js'
import {answerFlags, serverFlags} from '../cli/flags.js'
import {ServerCommand, type ServerInput} from '../cli/server-command.js'
import {hasCode, usageError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import {asString} from '../json/values.js'
import {HELP, readAction} from '../shell/grammar.js'
import {oneLine, truncate} from '../text/escape.js'
import {report} from '../terminal/report.js'

export default class Shell extends ServerCommand {
  static override summary = 'Work with one server, line by line, over one connection.'
  static override description = `A line is TOOL key=value…, or list, describe, info, resources …, prompts …, restart, help or exit. With piped input it runs the lines, stops at the first that fails, and then exits 1.`
  static override usage = 'shell [--server SERVER] [FLAGS]'
  static override examples = ['mcpcli shell -s ./server.py', "echo 'add_numbers a=1 b=2' | mcpcli shell -s demo"]
  static override flags = {
    ...serverFlags,
    ...answerFlags,
    'keep-going': Flags.boolean({summary: 'With piped input, run the lines after one that fails.'}),
  }

  #input!: ServerInput
  #interaction!: Interaction
  #title = ''

  protected async execute(): Promise<number> {
    const {interrupts, prompter} = this.context
    const input = await this.read(Shell)
    // Piped lines are commands, and must never be taken for answers.
    this.#input = {...input, flags: {...input.flags, 'no-input': input.flags['no-input'] || !prompter.hasPerson}}
    await this.#connect()
    const nextLine = prompter.hasPerson ? await this.#editor() : (): Promise<string | undefined> => prompter.nextLine()

    let hasFailed = false
    for (let line, number = 1; (line = await nextLine()) !== undefined; number++) {
      const run = (): Promise<'exit' | number> =>
        this.#runLine(line).catch((error: unknown) => report(error, this.context))
      // Ctrl-C ends only the line for a person, and all of a script.
      const outcome = await (prompter.hasPerson ? interrupts.scoped(run) : run())
      if (outcome === 'exit') break
      if (this.context.signal.aborted) return outcome || report(this.context.signal.reason, this.context)
      hasFailed ||= outcome !== 0
      if (hasFailed && !prompter.hasPerson && !input.flags['keep-going']) {
        this.context.stderr.line(`Stopped at line ${number}. Pass --keep-going to run the lines after a failure.`)
        break
      }
      if (outcome !== 0 && prompter.hasPerson && this.#interaction.connection.failure)
        this.context.stderr.line('Type restart to start the server again.')
    }
    return Number(hasFailed && !prompter.hasPerson)
  }

  async #connect(): Promise<void> {
    this.#interaction = await this.open(this.#input)
    try {
      const {serverInfo} = await this.#interaction.call().connect()
      this.#title = asString(serverInfo.name) ?? this.#interaction.server.name
    } finally {
      // Each line listens through an interaction of its own. This one only holds the connection.
      await this.#interaction.end()
    }
  }

  async #editor(): Promise<() => Promise<string | undefined>> {
    const {interrupts, prompter, stderr} = this.context
    const [{completeLine}, {History}] = await Promise.all([
      import('../shell/completer.js'),
      import('../shell/history.js'),
    ])
    const history = new History(this.context)
    const completer: AsyncCompleter = (line, done) =>
      void completeLine(this.#interaction, line).then((result) => done(null, result))
    stderr.line(stderr.paint.dim('Type a tool’s name and its arguments, or help. Tab completes.'))

    return async () => {
      try {
        const prompt = `${stderr.paint.cyan(truncate(oneLine(this.#title), 30))}> `
        const line = await interrupts.scoped(() => prompter.ask(prompt, {completer, history: history.lines}))
        if (line) await history.save(line)
        return line
      } catch (error) {
        if (hasCode(error, 'INTERRUPTED') && !this.context.signal.aborted) return ''
        throw error
      }
    }
  }

  async #runLine(line: string): Promise<'exit' | number> {
    const action = readAction(line)
    if (action === 'exit') return action
    if (action === 'help') await this.context.stdout.line(HELP)
    if (action === 'restart') {
      await this.release(this.#interaction, true)
      await this.#connect()
    }
    if (typeof action === 'string') return 0

    const run = this.findCommand(action)
    if (!run) throw usageError(`"${action.slice(0, 2).join(' ')}" is not a command.`, 'Type help to see them all.')
    const {connection, server} = this.#interaction
    const connections: Host['connections'] = {
      acquire: () =>
        Promise.resolve({connection, kept: this.leaseOf(this.#interaction)?.kept, release: () => Promise.resolve()}),
    }
    return run({connections, context: this.context, inherited: this.#input, server})
  }
}
