import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {answerFlags, serverFlags} from '../cli/flags.js'
import {ignoredKeepFlags} from '../cli/keep-flags.js'
import {LineCommand, type LineSettings} from '../cli/line-command.js'
import {takes} from '../completion/value-kinds.js'
import {hasCode, usageError} from '../errors.js'
import {isNullDevice} from '../files/devices.js'
import {absolutePath} from '../files/folders.js'
import {expandPatterns} from '../files/patterns.js'
import {type Action, readAction, refuseStdin, subjectIndex} from '../shell/grammar.js'
import {fillWords} from '../transcripts/fill.js'
import type {Outcome} from '../transcripts/judge.js'
import {prepareJunit, writeJunit} from '../transcripts/junit.js'
import type {Captures} from '../transcripts/pattern.js'
import {Recorder} from '../transcripts/recorder.js'
import {resultLines, summary} from '../transcripts/report.js'
import {type FileResult, runTranscript, type Subject} from '../transcripts/run.js'

export default class Test extends LineCommand {
  static override summary = 'Run transcripts of the shell against a server, and compare the output.'
  static override description = `A line that starts with "$ " is a line of the shell, and what follows is its stdout. There, {{name}} captures a value for later lines, {{}} is anything within a line, ... is any lines, and "! TEXT" expects a failure. In a Markdown file, the blocks fenced as mcpcli are the test.

Each file gets a fresh server, and results are checked as under --strict. It exits 1 on any failure.`
  static override usage = 'test FILE... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = {
    file: Args.string({...NOT_FROM_STDIN, ...takes('file'), description: 'A transcript.', required: true}),
  }
  static override examples = [
    'mcpcli test tests/*.txt README.md -s ./server.py --junit report.xml',
    'mcpcli test tests/orders.txt -s ./server.py --update',
  ]
  static override flags = {
    ...serverFlags,
    ...answerFlags,
    junit: Flags.string({...takes('file'), helpValue: 'FILE', summary: 'Also write the results here, as JUnit XML.'}),
    ...ignoredKeepFlags,
    // Always on.
    strict: Flags.boolean({hidden: true}),
    update: Flags.boolean({summary: 'Rewrite the expected output that differs, and keep the patterns that match.'}),
  }

  protected override readonly canKeep = false
  readonly #recorder = new Recorder(this.context)

  protected async execute(): Promise<number> {
    const {context} = this
    const {flags, raw, words: paths} = await this.read(Test)
    const {junit, update, ...inherited} = flags
    if (update && paths.includes('-'))
      throw usageError('--update cannot rewrite stdin.', 'Put the transcript in a file.')
    const junitPath = junit === undefined || isNullDevice(junit) ? undefined : absolutePath(junit, context)
    if (junitPath) prepareJunit(junitPath)

    const settings: LineSettings = {
      context: this.#recorder.context,
      input: {flags: {...inherited, 'no-input': true}, raw},
      isStrict: true,
      report: this.#recorder.report,
    }
    const subject: Subject = {
      actionOf: readAction,
      run: (command, captures) => this.#runCommand(command, captures),
      start: () => this.start(),
    }
    const results: FileResult[] = []
    for (const path of await expandPatterns(paths, context.cwd)) {
      await this.acquire(settings)
      const result = await runTranscript(context, path, subject, update)
      results.push(result)
      if (result.failure) this.verdict = 1
      await Promise.all([this.#print(resultLines(result, context.stdout.paint)), this.discard()])
    }
    if (junitPath) await writeJunit(junitPath, results)
    if (results.length > 1) await this.#print([summary(results)])
    return this.verdict
  }

  /** A reader that leaves early stops no test: the exit status must speak for all the files. */
  async #print(lines: string[]): Promise<void> {
    await this.context.stdout.lines(lines).catch((error: unknown) => {
      if (!hasCode(error, 'OUTPUT_CLOSED')) throw error
    })
  }

  async #runCommand(command: string, captures: Captures): Promise<Outcome> {
    const read = readAction(command) as Exclude<Action, 'exit'>
    const action = typeof read === 'string' ? read : refuseStdin(fillWords(read, subjectIndex(read), captures))
    const {fault, status} = await this.runAction(action)
    const recorded = this.#recorder.take()
    if (fault) throw fault
    return {...recorded, hasFailed: status !== 0}
  }
}
