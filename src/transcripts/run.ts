// Runs one transcript, up to its first failure.
import {errorJson} from '../error-json.js'
import {CliError, toCliError} from '../errors.js'
import {absolutePath} from '../files/folders.js'
import {inputName, readText} from '../files/read.js'
import type {Context} from '../terminal/context.js'
import {diffLines} from './diff.js'
import {judge, type Mismatch, type Outcome} from './judge.js'
import {parseTranscript, type Step} from './parse.js'
import {type Captures, namesIn} from './pattern.js'
import type {Revision} from './rewrite.js'
import type {SourceLine} from './source.js'

/** The server of one file. */
export interface Subject {
  /** What the shell makes of the text after a `$`. Throws if it makes nothing of it. */
  actionOf(command: string): string | string[]
  /** Throws for what no transcript can expect, such as a result that is off the specification. */
  run(command: string, captures: Captures): Promise<Outcome>
  start(): Promise<void>
}

export interface Failure {
  /** The lines under the message, such as a diff. */
  details: string[]
  /** Undefined when the file as a whole is at fault. */
  line?: number
  message: string
}

export interface CommandResult {
  command: string
  line: number
  /** Undefined when it did not run. */
  seconds?: number
}

export interface FileResult {
  commands: CommandResult[]
  /** With its secrets masked. */
  failure?: Failure
  name: string
  seconds: number
  /** How many commands had their expectation rewritten. */
  updatedCount: number
}

export function runTranscript(context: Context, path: string, subject: Subject, update = false): Promise<FileResult> {
  return new Run(context, path, subject, update).finish()
}

class Run {
  /** The line that a failure belongs to. */
  #line?: number
  readonly #result: FileResult
  readonly #revisions: Revision[] = []

  constructor(
    private readonly context: Context,
    private readonly path: string,
    private readonly subject: Subject,
    private readonly update: boolean,
  ) {
    this.#result = {commands: [], name: inputName(path), seconds: 0, updatedCount: 0}
  }

  async finish(): Promise<FileResult> {
    const start = performance.now()
    try {
      const text = await readText(this.context, this.path)
      const steps = await this.#readSteps(text)
      await this.subject.start()
      await this.#runSteps(steps).catch((error: unknown) => this.#fail(error))
      await this.#save(text)
    } catch (error) {
      this.#fail(error)
    }
    return {...this.#result, seconds: secondsSince(start)}
  }

  #fail(error: unknown): void {
    this.context.signal.throwIfAborted()
    const [message = '', ...details] = this.#describe(toCliError(error))
    this.#result.failure ??= {details, line: this.#line, message}
  }

  #describe(error: CliError): string[] {
    const {details, hint, message} = errorJson(error, this.context.secrets)
    return [message.trimEnd(), details, hint].filter(Boolean).join('\n').split('\n')
  }

  readonly #mask = (text: string): string => this.context.secrets.mask(text)

  /** Every fault of the file itself is found before any tool runs. */
  async #readSteps(text: string): Promise<Step[]> {
    const {steps, stray} = await parseTranscript(text, this.path)
    const followsNothing = ({number}: SourceLine): CliError => {
      this.#line = number
      const hint = 'Start a command with "$ ", and a comment with "#".'
      return new CliError('BAD_INPUT', 'This line is output that follows no command.', hint)
    }
    if (stray && steps.length > 0) throw followsNothing(stray)
    let hasExited = false
    const commands = steps.filter(({command, failures, output}) => {
      this.#line = command.number
      const action = this.subject.actionOf(command.text)
      if (hasExited && action !== 'nothing')
        throw new CliError('BAD_INPUT', 'This command comes after exit, and would never run.', 'Remove the exit.')
      if (action[0] === 'resources' && action[1] === 'watch')
        throw new CliError('BAD_INPUT', 'resources watch never ends, so it cannot be tested.', 'Use resources read.')
      hasExited ||= action === 'exit'
      if (action !== 'nothing' && action !== 'exit') return true
      const [expected] = [...output, ...failures]
      if (expected) throw followsNothing(expected)
      return false
    })
    this.#line = undefined
    if (commands.length === 0) {
      const hint = 'A command is a line that starts with "$ ". In Markdown, it stands in a block fenced as mcpcli.'
      throw new CliError('BAD_INPUT', 'The file has no command.', hint)
    }
    this.#result.commands = commands.map(({command}) => ({command: this.#mask(command.text), line: command.number}))
    return commands
  }

  async #runSteps(steps: Step[]): Promise<void> {
    const lastUses = new Map(steps.flatMap(({command}, index) => namesIn(command.text).map((name) => [name, index])))
    let captures: Captures = new Map()
    for (const [index, step] of steps.entries()) {
      this.#line = step.command.number
      const start = performance.now()
      const outcome = await this.subject.run(step.command.text, captures).finally(() => {
        this.#result.commands[index]!.seconds = secondsSince(start)
      })
      this.context.signal.throwIfAborted()
      const verdict = judge(step, outcome, {captures, fence: step.fence, mask: this.#mask})
      captures = verdict.captures
      const {mismatch} = verdict
      if (!mismatch) continue

      const lost = mismatch.changes
        .flatMap(({before}) => namesIn(before?.text.startsWith('\\') ? '' : (before?.text ?? '')))
        .find((name) => !captures.has(name) && (lastUses.get(name) ?? 0) > index)
      if (!this.update || !mismatch.isUpdatable || lost) return this.#report(mismatch, lost)
      this.#revisions.push({changes: mismatch.changes, step})
    }
  }

  #report({changes, error, isUpdatable, reason}: Mismatch, lostName?: string): void {
    const notUpdated = isUpdatable
      ? `Edit this by hand: --update would lose {{${lostName}}}, which a later command needs.`
      : 'Edit this by hand if it is right: --update never changes whether, or for what kind of reason, a command fails.'
    const details = [
      ...(error ? this.#describe(error).map((line, index) => (index === 0 ? `Error: ${line}` : line)) : []),
      // The output that a command which failed has not printed says nothing more.
      ...(error && changes.every(({after}) => after === undefined) ? [] : diffLines(changes, this.#mask)),
      ...(this.update ? [notUpdated] : []),
    ]
    this.#result.failure = {details, line: this.#line, message: reason}
  }

  async #save(text: string): Promise<void> {
    if (this.#revisions.length === 0) return
    this.#line = undefined
    const {rewriteFile} = await import('./rewrite.js')
    await rewriteFile(absolutePath(this.path, this.context), text, this.#revisions)
    this.#result.updatedCount = this.#revisions.length
  }
}

const secondsSince = (start: number): number => (performance.now() - start) / 1000
