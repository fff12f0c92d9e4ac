// Turns one line of a batch into its outcome, with the checks that `call` makes.
import {type ErrorJson, errorJson} from '../error-json.js'
import {CliError, hasCode, messageOf, toCliError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import {stringifyJson} from '../json/exact.js'
import {parseUserJson} from '../json/parse.js'
import {isObject, type JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {callTool, type ToArguments, type ToolCallOptions, type ToolOutcome} from '../mcp/call-tool.js'
import {currentList, findTool} from '../mcp/tools.js'
import type {Validation} from '../schema/check-arguments.js'
import {sleep} from '../waiting.js'
import type {Line} from './lines.js'
import type {Stats} from './stats.js'

export interface Outcome {
  /** The size of `text`. */
  bytes: number
  /** Whether its call went out. */
  isSent: boolean
  line: number
  ok: boolean
  /** Its line of output. */
  text: string
}

export interface LineOptions {
  /** Types a line's strings by the schema. */
  coerce?: (inputSchema: JsonObject, values: JsonObject) => JsonObject
  isDryRun?: boolean
  stats?: Stats
  /** With it, what would be a warning about a result fails the line. */
  strict?: {faultOf(outcome: ToolOutcome): Promise<CliError | undefined>}
  tool?: string
  validate: Validation
}

/** A line of output. */
interface Report {
  arguments?: JsonObject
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

export class LineRunner {
  /** It has every key that a line sets, since V8 copies an object many times faster when no key is added. */
  readonly #callOptions: ToolCallOptions
  /** Set for good once the server has asked for a wait that is longer than the timeout. */
  #refusal?: CliError
  /** Until when the server wants to be left alone. */
  #resumesAt = 0
  readonly #warned = new Set<string>()

  constructor(
    private readonly interaction: Interaction,
    private readonly options: LineOptions,
  ) {
    const {isDryRun, validate} = options
    const handlers = {onChecked: undefined, onProgress: undefined, onWarning: undefined}
    this.#callOptions = {
      ...interaction.options,
      ...handlers,
      isDryRun,
      omitsServerLog: true,
      reusesList: true,
      validate,
    }
  }

  /** Fails before any line is run when the server, the one tool or a schema that the flags need is not there. */
  async prepare(): Promise<void> {
    const {coerce, isDryRun, tool, validate} = this.options
    const call = this.interaction.call()
    const {refusal} = await currentList(call)
    if (refusal && (validate === 'full' || coerce || isDryRun)) throw refusal
    if (tool !== undefined && !refusal && validate !== 'off') findTool(call, tool)
  }

  /** Never rejects. */
  async run({number: line, text}: Line): Promise<Outcome> {
    const {connection, context} = this.interaction
    const {coerce, isDryRun, stats, strict, tool} = this.options
    const onWarning = (warning: string): void => this.#warn(line, warning)
    let id: unknown
    let sentAt: number | undefined
    let endedAt: number | undefined
    const onChecked = (): void => void (sentAt = performance.now())
    try {
      const fields = parseLine(text)
      if (tool === undefined) id = fields.id
      const {name, values} = tool === undefined ? readCall(fields) : {name: tool, values: fields}
      if (this.#resumesAt > 0) await this.#awaitServer()
      const toArguments: ToArguments = coerce ? ({inputSchema}): JsonObject => coerce(inputSchema, values) : values
      const outcome = await callTool(connection, name, toArguments, {...this.#callOptions, onChecked, onWarning})
      endedAt = performance.now()
      if (isDryRun) return outcomeOf({line, id, ok: true, arguments: outcome.values}, false)

      const {declined, result} = outcome
      const fault = strict && (await strict.faultOf(outcome))
      const warning = !strict && outcome.tool.outputSchema && (await outcome.outputFault())
      if (warning) onWarning(warning)
      const failure = declined ?? fault
      const error = failure && errorJson(failure, context.secrets)
      return outcomeOf({line, id, ok: result.isError !== true && !failure, result, error}, true)
    } catch (thrown) {
      const error = toCliError(thrown)
      if (error.facts.unsent) sentAt = undefined
      this.#heedRetryAfter(error)
      const report = {line, id, ok: false, error: errorJson(this.#explain(error), context.secrets)}
      return outcomeOf(report, sentAt !== undefined)
    } finally {
      if (sentAt !== undefined) stats?.add(sentAt, endedAt ?? performance.now())
    }
  }

  async #awaitServer(): Promise<void> {
    const {signal} = this.interaction.context
    // An interrupt ends the wait, and the call then reports it.
    while (!this.#refusal && !signal.aborted && this.#resumesAt > Date.now())
      await sleep(Math.min(this.#resumesAt - Date.now(), FOREVER_MS), signal).catch(() => {})
    if (this.#refusal) throw this.#refusal
  }

  /** Tells the lines that never went out from the calls that the loss of the connection cut off. */
  #explain(error: CliError): CliError {
    const {httpStatus, unsent} = error.facts
    const isOwnFault = hasCode(error, 'LOCKED', 'RPC_ERROR', 'UNKNOWN_TOOL')
    if (!unsent || isOwnFault || (httpStatus && !this.interaction.connection.failure)) return error
    return new CliError('NOT_SENT', `The line was never sent. ${error.message}`, 'It is safe to send again.')
  }

  #heedRetryAfter({code, facts: {retryAfter}}: CliError): void {
    if (retryAfter === undefined || code === 'NOT_SENT') return
    const {seconds} = this.interaction.settings.timeout
    this.#resumesAt = Math.max(this.#resumesAt, Date.now() + retryAfter * 1000)
    if (seconds === 0 || retryAfter <= seconds) return
    const message = `The line was never sent. The server asked for a wait of ${retryAfter} s, which is past the timeout.`
    this.#refusal ??= new CliError('NOT_SENT', message, 'It is safe to send again after that.', {retryAfter})
  }

  #warn(line: number, warning: string): void {
    if (this.#warned.has(warning) || this.#warned.size >= MOST_WARNINGS) return
    this.#warned.add(warning)
    this.interaction.context.warn(`Line ${line}: ${warning}`)
  }
}

function outcomeOf(report: Report, isSent: boolean): Outcome {
  const text = stringifyJson(report)
  return {bytes: Buffer.byteLength(text), isSent, line: report.line, ok: report.ok, text}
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
