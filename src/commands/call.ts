import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {gatherArguments} from '../arguments/gather.js'
import {readRawArguments} from '../arguments/raw.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {answerFlags, serverFlags, validateFlag} from '../cli/flags.js'
import {strictFlag, toolOutputFlags} from '../cli/output-flags.js'
import {ResultCommand} from '../cli/result-command.js'
import {takes} from '../completion/value-kinds.js'
import {usageError} from '../errors.js'

export default class Call extends ResultCommand {
  static override summary = 'Call a tool and print its result.'
  static override description = `Every word after the tool's name is a pair:

key=value is typed by the tool's schema, key:=json is raw JSON, and key@=path is the text of a file (- is stdin).

A key may nest (a.b=1), index (edits.0.text=x) or append (tags[]=x). With no pairs, each argument is asked for.`

  static override usage = 'call TOOL [key=value]... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = {
    tool: Args.string({...NOT_FROM_STDIN, ...takes('tool'), description: 'The tool’s name.', required: true}),
  }

  static override examples = [
    'mcpcli call add_numbers --server demo a=10 b=5',
    'mcpcli call get_mock_weather -s demo location=London --structured',
    `echo '{"a": 1, "b": 2}' | mcpcli call add_numbers -s demo --input -`,
    "mcpcli call read_text_file -s 'npx -y @modelcontextprotocol/server-filesystem .' path=README.md",
    'mcpcli call get_mock_weather -s http://localhost:8080/sse location=London',
  ]

  static override flags = {
    ...serverFlags,
    ...answerFlags,
    ...toolOutputFlags,
    ...strictFlag,
    ...validateFlag,
    detach: Flags.boolean({
      exclusive: ['dry-run'],
      summary: 'Ask for a task, print its handle and exit. See mcpcli tasks.',
    }),
    'dry-run': Flags.boolean({summary: 'Print the typed arguments as JSON, and call nothing.'}),
    input: Flags.string({
      ...takes('file'),
      helpValue: 'FILE',
      summary: 'JSON object to use as the arguments (- is stdin). Pairs override it.',
    }),
  }

  protected async fetchAndPrint(): Promise<number | void> {
    const {context} = this
    const input = await this.read(Call)
    const {args, flags, words} = input
    if (args.tool.includes('=') && !this.argv.includes('--'))
      throw usageError(
        `The tool’s name is missing before "${args.tool.split('=')[0]}=…".`,
        'Write mcpcli call TOOL key=value.',
      )
    const printer = this.printerFor(flags)
    const raw = await readRawArguments(context, words.slice(1), flags.input)

    const interaction = await this.open(input)
    const strict = await this.strictCheck(interaction, flags.strict)
    const detaching = flags.detach
      ? new (await import('../detached/detach.js')).Detaching(interaction, this.leaseOf(interaction)?.kept, flags)
      : undefined
    const {serverWords, timeout} = interaction.settings
    const gathering = {
      isDryRun: flags['dry-run'],
      json: flags.json,
      noInput: flags['no-input'],
      serverWords,
      timeoutSeconds: timeout.seconds,
    }
    const outcome = await interaction.callTool(args.tool, (tool) => gatherArguments(context, tool, raw, gathering), {
      detaches: flags.detach,
      isDryRun: flags['dry-run'],
      onChecked: () => printer.prepare(),
      onWarning: (text) => context.warn(text),
      validate: flags.validate,
    })
    if (flags['dry-run']) return printer.json(outcome.values)
    const fault = await strict?.faultOf(outcome)
    if (!detaching || !outcome.task) return this.printOutcome(printer, interaction, outcome, fault)
    await detaching.printHandle(outcome)
    return fault ? this.report(fault) : this.statusOf(outcome)
  }
}
