// Calls a tool. `call`, `batch` and `shell` all come through here.
import {type CliError, hasCode, messageOf, toCliError} from '../errors.js'
import {asObject, type JsonObject} from '../json/values.js'
import {oneLine, truncate} from '../text/escape.js'
import type {Progress} from '../terminal/progress.js'
import type {Session} from './session.js'
import type {Tool} from './tools.js'

const TASK_TTL_MS = 3_600_000
// Failures that the server itself reported, so that there is no doubt of what happened.
const ANSWERED: Array<CliError['code']> = ['RPC_ERROR', 'UNANSWERED', 'TOOL_ERROR', 'AUTH_REQUIRED', 'AUTH_FAILED']

export async function callTool(
  session: Session,
  tool: Tool,
  values: JsonObject,
  onProgress?: (progress: Progress) => void,
): Promise<JsonObject> {
  const {isModern} = await session.connect()
  const mustBeTask = !isModern && asObject(tool.definition.execution).taskSupport === 'required'
  const params = {name: tool.name, arguments: values, ...(mustBeTask && {task: {ttl: TASK_TTL_MS}})}
  // Ajv is loaded while the server works, so that checking the result adds little to the wait.
  if (tool.outputSchema) setImmediate(() => void import('../schema/validator.js'))
  try {
    const result = await session.request('tools/call', params, {inputSchema: tool.inputSchema, onProgress})
    const task = result.resultType === 'task' ? result : mustBeTask && asObject(result.task)
    if (!task || task.taskId === undefined) return result
    return await (await import('./tasks.js')).awaitTask(session, task, {isModern, onProgress})
  } catch (thrown) {
    const error = toCliError(thrown)
    throw error.facts.unsent || ANSWERED.includes(error.code) ? error : error.with({mayHaveRun: true})
  } finally {
    if (!onProgress) session.progress.stop()
  }
}

/** What is wrong with a result, by the tool's own outputSchema. */
export async function findOutputFault({name, outputSchema}: Tool, result: JsonObject): Promise<string | undefined> {
  if (!outputSchema || result.isError === true) return undefined
  if (result.structuredContent === undefined)
    return `${oneLine(name)} has an outputSchema, but gave no structuredContent.`

  const {findMisfits} = await import('../schema/validator.js')
  try {
    const misfits = findMisfits(outputSchema, result.structuredContent, 'first').join('; ')
    if (misfits === '') return undefined
    return `The result breaks the outputSchema of ${oneLine(name)}: ${truncate(oneLine(misfits), 500)}.`
  } catch (error) {
    // A schema that does not compile says nothing against the result.
    if (!hasCode(error, 'LIMIT')) return undefined
    return `The result was not checked against the outputSchema of ${oneLine(name)}: ${messageOf(error)}.`
  }
}
