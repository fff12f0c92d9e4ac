import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {askForArguments} from '../arguments/ask.js'
import {buildArguments} from '../arguments/build.js'
import {checkArguments} from '../arguments/check.js'
import {readGiven} from '../arguments/given.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {answerFlags, jsonFlag, serverFlags, validateFlag} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {callTool, findOutputFault} from '../mcp/call-tool.js'
import {findTool, listToolsIfAble} from '../mcp/tools.js'
import {usageError} from '../errors.js'
import {expandHome} from '../files/folders.js'
import {printResult, toolFailure} from '../renderers/result.js'
import type {SaveFolder} from '../renderers/save.js'
import {warmUpAjv} from '../schema/required.js'
import {Shape} from '../schema/shape.js'

export default class Call extends ServerCommand {
  static override summary = 'Call a tool and print its result.'
  static override description = `Every word after the tool's name is a pair:

key=value is typed by the tool's schema, key:=json is raw JSON, and key@=path is the text of a file (- is stdin).

A key may nest (a.b=1), index (edits.0.text=x) or append (tags[]=x). With no pairs, each argument is asked for.`

  static override usage = 'call TOOL [key=value]... [--server SERVER] [FLAGS]'
  static override strict = false
  static override args = {tool: Args.string({...NOT_FROM_STDIN, description: 'The tool’s name.', required: true})}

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
    ...jsonFlag,
    ...validateFlag,
    'dry-run': Flags.boolean({summary: 'Print the typed arguments as JSON, and call nothing.'}),
    input: Flags.string({
      helpValue: 'FILE',
      summary: 'JSON object to use as the arguments (- is stdin). Pairs override it.',
    }),
    raw: Flags.boolean({exclusive: ['json'], summary: 'Add no newline to the text.'}),
    save: Flags.string({
      helpValue: 'DIR',
      summary: 'Write binary blocks to new files in this folder, and print their paths.',
    }),
    structured: Flags.boolean({exclusive: ['json'], summary: 'Print only structuredContent.'}),
  }

  protected async execute(): Promise<number | void> {
    const {context} = this
    const input = await this.read(Call)
    const {args, flags, words} = input
    if (args.tool.includes('=') && !this.argv.includes('--'))
      throw usageError(
        `The tool’s name is missing before "${args.tool.split('=')[0]}=…".`,
        'Write mcpcli call TOOL key=value.',
      )
    const given = await readGiven(context, words.slice(1), flags.input)

    const session = await this.open(input)
    setImmediate(warmUpAjv)
    const tool = findTool(session, await listToolsIfAble(session), args.tool)
    const shape = Shape.of(tool.inputSchema)
    const shouldAsk = given.pairs.length === 0 && !given.base && !flags['no-input']
    const values = shouldAsk
      ? await askForArguments(context, tool.name, shape, session.options.timeout.seconds)
      : buildArguments(given, shape)
    await checkArguments(tool, values, flags.validate, (text) => context.stderr.warn(text))
    if (flags['dry-run']) return context.stdout.json(values)

    const saveFolder = await this.#saveFolder(flags.save)
    const logPosition = session.connection.log.position
    const result = await callTool(session, tool, values)
    const hasFailed = result.isError === true
    const serverLog = hasFailed ? await session.logSince(logPosition) : undefined
    if (hasFailed && !flags.json) throw await toolFailure(context, result, serverLog)

    // A plugin's renderer may read a file that the server removes as it leaves.
    if (this.plugins.renderers.length === 0) await this.letGo(session)
    await printResult(context, result, {...flags, plugins: this.plugins, saveFolder})
    if (serverLog) context.stderr.line(serverLog)
    const fault = await findOutputFault(tool, result)
    if (fault) context.stderr.warn(fault)
    return (await this.statusOf(session)) || Number(hasFailed)
  }

  async #saveFolder(path: string | undefined): Promise<SaveFolder | undefined> {
    if (path === undefined) return undefined
    const {SaveFolder} = await import('../renderers/save.js')
    return new SaveFolder(expandHome(path, this.context), this.context.cwd)
  }
}
