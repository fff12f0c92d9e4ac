// Turns one line of a batch into its outcome, with the checks that `call` makes.
import {checkArguments, type Validation} from '../arguments/check.js'
import {callTool, findOutputFault} from '../mcp/call-tool.js'
import type {Session} from '../mcp/session.js'
import {findTool, listToolsIfAble, type Tool} from '../mcp/tools.js'
import {CliError, messageOf, toCliError} from '../errors.js'
import {parseUserJson} from '../json/parse.js'
import {isObject, type JsonObject} from '../json/values.js'
import {type ErrorJson, errorJson} from '../terminal/report.js'
import type {Line} from './lines.js'

export interface Outcome {
  error?: ErrorJson
  id?: unknown
  line: number
  ok: boolean
  result?: JsonObject
}

const LINE_KEYS = ['arguments', 'id', 'tool']
const LINE_FORM = 'A line is {"tool": NAME, "arguments": {…}, "id": ANY}, or with --tool just the arguments.'
const MOST_WARNINGS = 100

const badLine = (message: string): CliError => new CliError('BAD_INPUT', message, LINE_FORM)
const ignoreProgress = (): void => {}

export class LineRunner {
  #listedAtChange = -1
  #tools?: Promise<Tool[] | undefined>
  readonly #warned = new Set<string>()

  constructor(
    private readonly session: Session,
    private readonly options: {tool?: string; validate: Validation},
  ) {}

  /** Fails before any line is run when the server, or the one tool, is not there. */
  async prepare(): Promise<void> {
    const tools = await this.#listTools()
    if (this.options.tool !== undefined) findTool(this.session, tools, this.options.tool)
  }

  /** Never rejects. */
  async run({number: line, text}: Line): Promise<Outcome> {
    const {context, questions} = this.session
    let id: unknown
    try {
      const fields = parseLine(text)
      if (this.options.tool === undefined) id = fields.id
      const {name, values} =
        this.options.tool === undefined ? readCall(fields) : {name: this.options.tool, values: fields}
      const tool = findTool(this.session, await this.#listTools(), name)
      await checkArguments(tool, values, this.options.validate, (warning) => this.#warn(line, warning))

      const missedBefore = questions.missed
      const result = await callTool(this.session, tool, values, ignoreProgress)
      const fault = tool.outputSchema && (await findOutputFault(tool, result))
      if (fault) this.#warn(line, fault)
      const unanswered = questions.failure(missedBefore)
      return {
        line,
        id,
        ok: result.isError !== true && !unanswered,
        result,
        error: unanswered && errorJson(unanswered, context),
      }
    } catch (thrown) {
      return {line, id, ok: false, error: errorJson(this.#explain(toCliError(thrown)), context)}
    }
  }

  /** Tells the lines that never went out from the calls that the loss of the connection cut off. */
  #explain(error: CliError): CliError {
    if (!error.facts.unsent || (error.facts.httpStatus && !this.session.connection.failure)) return error
    return new CliError('NOT_SENT', `The line was never sent. ${error.message}`, 'It is safe to send again.')
  }

  /** Listed once, and again when the server announces a change. */
  #listTools(): Promise<Tool[] | undefined> {
    const {failure, toolChanges} = this.session.connection
    if (this.#tools && (failure || toolChanges === this.#listedAtChange)) return this.#tools
    const earlier = this.#tools
    this.#listedAtChange = toolChanges
    return (this.#tools = earlier ? listToolsIfAble(this.session).catch(() => earlier) : listToolsIfAble(this.session))
  }

  #warn(line: number, warning: string): void {
    if (this.#warned.has(warning) || this.#warned.size >= MOST_WARNINGS) return
    this.#warned.add(warning)
    this.session.context.stderr.warn(`Line ${line}: ${warning}`)
  }
}

function parseLine(text?: string): JsonObject {
  if (text === undefined) throw new CliError('BAD_INPUT', 'The line is not UTF-8 text.', 'Save the input as UTF-8.')
  if (text.startsWith('['))
    throw new CliError('BAD_INPUT', 'The line starts a JSON array.', `Make lines of it with jq -c '.[]'. ${LINE_FORM}`)
  let value: unknown
  try {
    value = parseUserJson(text)
  } catch (error) {
    throw error instanceof SyntaxError ? badLine(`The line is not JSON: ${messageOf(error)}.`) : error
  }
  if (!isObject(value)) throw badLine('The line is not a JSON object.')
  return value
}

function readCall(fields: JsonObject): {name: string; values: JsonObject} {
  const values = fields.arguments ?? {}
  // Ignoring "args" would call the tool with no arguments.
  const foreign = Object.keys(fields).find((key) => !LINE_KEYS.includes(key))
  if (typeof fields.tool !== 'string') throw badLine('The line names no "tool".')
  if (foreign !== undefined) throw badLine(`The line has the unknown key "${foreign}".`)
  if (!isObject(values)) throw badLine('The line’s "arguments" is not an object.')
  return {name: fields.tool, values}
}
