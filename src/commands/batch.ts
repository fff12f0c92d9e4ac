import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {LineRunner, type Outcome} from '../batch/line-runner.js'
import {readLines} from '../batch/lines.js'
import {runInOrder} from '../batch/schedule.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {answerFlags, serverFlags, validateFlag} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {takes} from '../completion/value-kinds.js'
import {readChunks} from '../files/read.js'
import {stringifyJson} from '../json/exact.js'
import {ProgressDisplay} from '../terminal/progress.js'

export default class Batch extends ServerCommand {
  static override summary = 'Make many calls over one connection, from JSON Lines.'
  static override description = `Each line is {"tool", "arguments", "id"?}, or with --tool just the arguments.

For each it writes {"line", "id"?, "ok", "result" | "error"}, in input order and as soon as it can. It exits 1 if any line failed.`

  static override usage = 'batch [FILE] [--server SERVER] [FLAGS]'
  static override args = {
    file: Args.string({...NOT_FROM_STDIN, ...takes('file'), default: '-', description: 'JSON Lines; - is stdin.'}),
  }
  static override examples = [
    `echo '{"tool": "add_numbers", "arguments": {"a": 1, "b": 2}}' | mcpcli batch -s demo`,
    'mcpcli batch cities.jsonl -s demo --tool get_mock_weather --concurrency 8',
  ]

  static override flags = {
    ...serverFlags,
    ...answerFlags,
    ...validateFlag,
    concurrency: Flags.integer({default: 1, helpValue: 'N', min: 1, summary: 'How many calls to run side by side.'}),
    'fail-fast': Flags.boolean({summary: 'Send no more lines after one has failed.'}),
    json: Flags.boolean({summary: 'Print as JSON an error that stops the whole batch. Its lines always are.'}),
    tool: Flags.string({
      ...takes('tool'),
      helpValue: 'NAME',
      summary: 'Call this tool, with each line as its arguments.',
    }),
  }

  protected async execute(): Promise<number> {
    const {context} = this
    const {stderr, stdout} = context
    const input = await this.read(Batch)
    const {args, flags} = input
    // A terminal that the lines come from cannot take answers too.
    const interaction = await this.open({
      ...input,
      flags: {...flags, 'no-input': flags['no-input'] || args.file === '-'},
    })
    const runner = new LineRunner(interaction, flags)
    await runner.prepare()

    const progress =
      stderr.sink.isTerminal && !(args.file === '-' && context.caller.stdinIsTerminal())
        ? new ProgressDisplay(stderr)
        : undefined
    const count = {done: 0, failed: 0}
    const write = async (outcomes: Outcome[]): Promise<void> => {
      count.done += outcomes.length
      count.failed += outcomes.filter(({ok}) => !ok).length
      if (stdout.isTerminal) progress?.stop()
      await stdout.lines(outcomes.map((outcome) => stringifyJson(outcome)))
      progress?.update({message: `${count.done} done, ${count.failed} failed`})
    }
    try {
      const lines = readLines(readChunks(context, args.file))
      await runInOrder(lines, {
        concurrency: flags.concurrency,
        failFast: flags['fail-fast'],
        run: (line) => runner.run(line),
        signal: context.signal,
        write,
      })
    } finally {
      progress?.stop()
    }

    if (count.failed === 0) return 0
    stderr.line(
      `${count.failed} of ${count.done} lines failed${flags['fail-fast'] ? ', and any later ones were not sent' : ''}.`,
    )
    const serverLog = interaction.connection.failure && (await interaction.call().serverLogSince(0))
    if (serverLog) stderr.line(serverLog)
    return 1
  }
}
