import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {LineRunner} from '../batch/line-runner.js'
import {runBatch} from '../batch/run.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {answerFlags, serverFlags, validateFlag} from '../cli/flags.js'
import {strictFlag} from '../cli/output-flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {tuningFor} from '../cli/tuning.js'
import {takes} from '../completion/value-kinds.js'
import {counted} from '../text/count.js'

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
    ...strictFlag,
    coerce: Flags.boolean({summary: 'Type string values by the tool’s schema, as for rows from a CSV file.'}),
    concurrency: Flags.integer({default: 1, helpValue: 'N', min: 1, summary: 'How many calls to run side by side.'}),
    'dry-run': Flags.boolean({summary: 'Check every line and print its arguments, and call nothing.'}),
    'fail-fast': Flags.boolean({summary: 'Send no more lines after one has failed.'}),
    json: Flags.boolean({summary: 'Print as JSON an error that stops the whole batch. Its lines always are.'}),
    stats: Flags.boolean({summary: 'End with calls a second and latency percentiles, on stderr.'}),
    tool: Flags.string({
      ...takes('tool'),
      helpValue: 'NAME',
      summary: 'Call this tool, with each line as its arguments.',
    }),
  }

  protected override readonly tuning = tuningFor(this.host)

  protected async execute(): Promise<number> {
    const {context} = this
    const {stderr} = context
    const input = await this.read(Batch)
    const {args, flags} = input
    // A terminal that the lines come from cannot take answers too.
    const interaction = await this.open({
      ...input,
      flags: {...flags, 'no-input': flags['no-input'] || args.file === '-'},
    })
    const stats = flags.stats ? new (await import('../batch/stats.js')).Stats() : undefined
    const runner = new LineRunner(interaction, {
      coerce: flags.coerce ? (await import('../arguments/coerce.js')).coerceArguments : undefined,
      isDryRun: flags['dry-run'],
      stats,
      strict: flags.strict ? new (await import('../check/strict.js')).StrictCheck(interaction) : undefined,
      tool: flags.tool,
      validate: flags.validate,
    })
    await runner.prepare()

    try {
      const options = {concurrency: flags.concurrency, failFast: flags['fail-fast']}
      const count = await runBatch(context, args.file, runner, options)
      if (count.failed === 0) return 0
      const rest = flags['fail-fast'] ? `, and any later ones were not ${flags['dry-run'] ? 'checked' : 'sent'}` : ''
      stderr.line(`${count.failed} of ${counted(count.done, 'line')} failed${rest}.`)
      const serverLog = interaction.connection.failure && (await interaction.call().serverLogSince(0))
      if (serverLog) stderr.line(serverLog)
      return 1
    } finally {
      if (stats) stderr.line(stats.summary())
    }
  }
}
