// Makes one tool call, from finding the tool to checking its output. Every interface comes through here.
import {type CliError, hasCode, messageOf, toCliError} from '../errors.js'
import {HEADER_MISMATCH} from '../json/rpc.js'
import {asObject, type JsonObject} from '../json/values.js'
import {now} from '../now.js'
import {checkArguments, type Validation} from '../schema/check-arguments.js'
import {oneLine, truncate} from '../text/escape.js'
import {Call, type CallOptions} from './call.js'
import type {Channel} from './channel.js'
import type {Connection} from './connection.js'
import {withDoubt} from './failures.js'
import {refusalOf} from './guard.js'
import {paramHeaders} from './header-marks.js'
import {sendRequest, taskIn} from './request.js'
import {DOUBTED_LIST_MS, readTool, type Tool} from './tool-cache.js'
import {currentList, findTool} from './tools.js'

/** The arguments, or what makes them once the tool's schema is known. */
export type ToArguments = ((tool: Tool) => JsonObject | Promise<JsonObject>) | JsonObject

export interface ToolCallOptions extends CallOptions {
  /** Asks for a task, and does not wait for it. */
  detaches?: boolean
  /** Stops before anything is sent. The outcome's `result` is then empty. */
  isDryRun?: boolean
  /** Runs once the arguments have passed their checks. If it throws, nothing is sent. */
  onChecked?: () => Promise<void> | void
  /** Gets each warning as it arises, also for a call that then fails. */
  onWarning?: (text: string) => void
  /** Takes the connection's last tool list until the server announces a change. */
  reusesList?: boolean
  validate?: Validation
}

export interface ToolOutcome {
  /** The owner of this call's messages, in the connection's events. */
  call: Call
  /** Set when a question of the server went unanswered. */
  declined?: CliError
  /** Resolves to what is wrong with the result by the tool's outputSchema. It is checked only when this is called. */
  outputFault(): Promise<string | undefined>
  result: JsonObject
  /** What the server wrote during a call whose result is an error. */
  serverLog?: string
  /** With `detaches`: the task that the server started, in place of a result. */
  task?: JsonObject
  tool: Tool
  /** The arguments as they were sent. */
  values: JsonObject
  warnings: string[]
}

const TASK_TTL_MS = {awaited: 3_600_000, detached: 86_400_000}

export async function callTool(
  connection: Connection,
  name: string,
  toArguments: ToArguments,
  options: ToolCallOptions,
): Promise<ToolOutcome> {
  const call = new Call(connection, options)
  const {tool, values} = await prepare(call, name, toArguments, options)
  const {warnings} = call
  const noResult = (): ToolOutcome => ({
    call,
    outputFault: () => Promise.resolve(undefined),
    result: {},
    tool,
    values,
    warnings,
  })
  if (options.isDryRun) return noResult()
  await options.onChecked?.()

  // Ajv is loaded while the server works, so that checking the result adds little to the wait.
  if (tool.outputSchema && !options.reusesList) setImmediate(() => void import('../schema/validator.js'))
  const logPosition = connection.output.position
  try {
    const {result: reply, task} = await start(call, tool, values, options)
    if (task && options.detaches) return {...noResult(), declined: call.declined, task}
    const result = task ? await (await import('./tasks.js')).awaitTask(call, task) : reply
    const serverLog =
      result.isError === true && !options.omitsServerLog ? await call.serverLogSince(logPosition) : undefined
    const outputFault = (): Promise<string | undefined> => findOutputFault(tool, result)
    return {call, declined: call.declined, outputFault, result, serverLog, tool, values, warnings}
  } catch (thrown) {
    throw withDoubt(toCliError(thrown))
  }
}

/** Finds the tool, and makes and checks its arguments. */
async function prepare(
  call: Call,
  name: string,
  toArguments: ToArguments,
  options: ToolCallOptions,
): Promise<{tool: Tool; values: JsonObject}> {
  const {requester, reusesList, validate = 'required'} = options
  const warn = (text: string): void => {
    call.warnings.push(text)
    options.onWarning?.(text)
  }
  const argumentsFor = async (tool: Tool): Promise<JsonObject> =>
    typeof toArguments === 'function' ? toArguments(tool) : toArguments

  const {fetchedAt, refusal} = await currentList(call, reusesList).catch((error: unknown) => {
    throw toCliError(error).with({unsent: true})
  })
  const listFailure = validate === 'full' || requester.filter?.isReadOnly ? refusal : undefined
  const isLastTry = !reusesList || now() - fetchedAt < DOUBTED_LIST_MS
  try {
    if (isLastTry && refusalOf('tools/call', {name}, call)) {
      // The message layer reports what it refuses, with the arguments, to whoever keeps a record.
      const params = {name, arguments: await argumentsFor(readTool({name})).catch(() => undefined)}
      const {layer} = await call.channel()
      try {
        layer.guard({jsonrpc: '2.0', method: 'tools/call', params}, call)
      } catch (error) {
        if (!listFailure) throw error
      }
    }
    if (listFailure) throw listFailure
    if (refusal)
      warn(`${oneLine(refusal.message).replace(/\.$/, '')}. With no schema, arguments are neither typed nor checked.`)

    // Some servers add a tool later than they list the others.
    const goesUnlisted = refusal ?? (validate === 'off' && !call.tools!.some((tool) => tool.name === name))
    const tool = goesUnlisted
      ? readTool({name})
      : findTool(call, name, 'If it is there but not listed, pass --validate off. ')
    return {tool, values: await checkArguments(tool, await argumentsFor(tool), validate, warn, requester.serverWords)}
  } catch (error) {
    if (isLastTry) throw error
    call.connection.tools.forget()
    return prepare(call, name, toArguments, {...options, reusesList: false})
  }
}

/** Sends the call. The server answers with the result, or with a task. */
async function start(
  call: Call,
  tool: Tool,
  values: JsonObject,
  {detaches}: ToolCallOptions,
): Promise<{result: JsonObject; task?: JsonObject}> {
  const channel = await call.channel()
  const asksForTask = wantsTask(channel, tool, detaches)
  const params = {
    name: tool.name,
    arguments: values,
    ...(asksForTask && {task: {ttl: TASK_TTL_MS[detaches ? 'detached' : 'awaited']}}),
  }
  const send = ({inputSchema}: Tool): Promise<JsonObject> =>
    sendRequest(
      call,
      'tools/call',
      params,
      channel.isModernHttp ? {headers: paramHeaders(inputSchema, values)} : undefined,
    )

  const result = await send(tool).catch(async (error: CliError) => {
    // The headers are checked before the tool runs, and the list that they came from may be out of date.
    if (!channel.isModernHttp || error.facts?.rpcCode !== HEADER_MISMATCH) throw error
    call.connection.tools.forget()
    const list = await currentList(call).catch(() => undefined)
    const fresh = list?.definitions.find(({name}) => name === tool.name)
    return fresh ? send(readTool(fresh)) : Promise.reject(error)
  })
  return {result, task: taskIn(result, asksForTask)}
}

/** Under 2026-07-28 the server decides. Before, the client asks, and only a server that declares tasks. */
function wantsTask({capabilities, isModern}: Channel, {definition}: Tool, detaches = false): boolean {
  const {taskSupport} = asObject(definition.execution)
  const isDeclared = asObject(asObject(asObject(capabilities.tasks).requests).tools).call != null
  return !isModern && isDeclared && (taskSupport === 'required' || (detaches && taskSupport === 'optional'))
}

/** What is wrong with a result, by the tool's own outputSchema. */
export async function findOutputFault({name, outputSchema}: Tool, result: JsonObject): Promise<string | undefined> {
  if (!outputSchema || result.isError === true) return undefined
  if (result.structuredContent === undefined)
    return `${oneLine(name)} has an outputSchema, but gave no structuredContent.`

  const {validationErrors} = await import('../schema/validator.js')
  try {
    const errors = validationErrors(outputSchema, result.structuredContent, 'first').join('; ')
    if (errors === '') return undefined
    return `The result breaks the outputSchema of ${oneLine(name)}: ${truncate(oneLine(errors), 500)}.`
  } catch (error) {
    // A schema that does not compile says nothing against the result.
    if (!hasCode(error, 'LIMIT')) return undefined
    return `The result was not checked against the outputSchema of ${oneLine(name)}: ${messageOf(error)}.`
  }
}
