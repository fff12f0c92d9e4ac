// Sends one request, and repeats it with the answers for as long as a modern server asks for input.
import {CliError, findCliError} from '../errors.js'
import {isRepeatable, LOG_LEVEL_KEY, URL_ELICITATION_REQUIRED} from '../json/rpc.js'
import {asArray, asObject, type JsonObject} from '../json/values.js'
import {MAX_QUESTION_ROUNDS, STATE_ONLY_PAUSE_MS, tooManyRounds} from '../limits.js'
import {oneLine} from '../text/escape.js'
import {abortable, sleep} from '../waiting.js'
import type {Call, Progress} from './call.js'
import type {Channel} from './channel.js'
import {type Deadline, interruption} from './deadline.js'
import {requestFailure} from './failures.js'
import type {Owner} from './requester.js'
import {DECLINE, listRoots} from './server-requests.js'

export interface RequestOptions {
  headers?: Record<string, string>
  /** Goes past the SDK's client, which refuses a method of the other era. */
  isDirect?: boolean
  /** The call itself, unless this is given. */
  owner?: Owner
}

/** The level that each legacy server has been asked for. */
const logLevels = new WeakMap<Channel, string>()

/** Resolves to the result. Only `tools/call` may resolve to a task. */
export async function sendRequest(
  call: Call,
  method: string,
  params: JsonObject = {},
  options: RequestOptions = {},
): Promise<JsonObject> {
  let answers: JsonObject = {}
  for (let round = 0; round < MAX_QUESTION_ROUNDS; round++) {
    const result = await call
      .withChannel(method, (channel, deadline) =>
        send(call, channel, deadline, method, round === 0 ? params : {...params, ...answers}, options),
      )
      // After the first round the server's handler has seen the request, whatever becomes of this one.
      .catch((error: CliError) =>
        offerUrls(call, round > 0 && error.facts.unsent ? error.with({unsent: false}) : error),
      )
    if (result.resultType === 'complete') return withoutResultType(result)
    const mayBeTask = method === 'tools/call' || method.startsWith('tasks/') || params.task !== undefined
    if (!mayBeTask && (result.resultType === 'task' || (!options.isDirect && taskIn(result))))
      throw new CliError(
        'PROTOCOL',
        `The server answered ${method} with a task, which only a tool call may start.`,
        'Tell its authors. -vv shows the reply.',
      )
    if (result.resultType !== 'input_required') return result

    const inputResponses = await answerInputRequests(call, result.inputRequests, call.options.signal)
    const hasResponses = Object.keys(inputResponses).length > 0
    if (!hasResponses) await sleep(STATE_ONLY_PAUSE_MS, call.options.signal).catch(() => {})
    answers = {
      ...(hasResponses && {inputResponses}),
      ...(result.requestState != null && {requestState: result.requestState}),
    }
  }
  throw tooManyRounds()
}

/** Answers the requests that a modern server puts inside a result or a task. */
export async function answerInputRequests(call: Call, requests: unknown, signal: AbortSignal): Promise<JsonObject> {
  const responses: Array<[string, JsonObject]> = []
  for (const [key, request] of Object.entries(asObject(requests))) {
    const {method, params} = asObject(request)
    const response =
      method === 'elicitation/create'
        ? await ask(call, asObject(params), signal)
        : method === 'roots/list' && listRoots(call.connection.endpoint.roots)
    if (!response) throw unanswered(String(method))
    responses.push([key, response])
  }
  return Object.fromEntries(responses)
}

/** The task that a result announces, in the form of either era. A legacy server may start one that was not asked for. */
export function taskIn(result: JsonObject, wasAskedFor = false): JsonObject | undefined {
  const task = result.resultType === 'task' ? result : asObject(result.task)
  if (task.taskId === undefined) return undefined
  const isAll = task === result || wasAskedFor || Object.keys(result).every((key) => key === 'task' || key === '_meta')
  return isAll ? task : undefined
}

export function withoutResultType({resultType: _type, ...result}: JsonObject): JsonObject {
  return result
}

async function ask(call: Call, params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
  const resume = call.pauseTimeout()
  try {
    const answer = call.onElicit && (await abortable(call.onElicit(params, signal), signal))
    if (!answer) call.noteDeclined(false)
    return answer ?? DECLINE
  } catch (error) {
    throw signal.aborted ? interruption(signal) : error
  } finally {
    resume()
  }
}

/** A legacy server may refuse a request until some pages have been visited. */
async function offerUrls(call: Call, error: unknown): Promise<never> {
  const {rpcCode, rpcData} = findCliError(error)?.facts ?? {}
  if (rpcCode !== URL_ELICITATION_REQUIRED) throw error
  for (const page of asArray(asObject(rpcData).elicitations))
    await ask(call, {...asObject(page), mode: 'url'}, call.options.signal)
  const message = `${oneLine(call.requester.serverName)} needs you to visit a page before it does this.`
  throw new CliError('UNANSWERED', message, 'Finish there, and run the command again.', {rpcCode, rpcData})
}

async function send(
  call: Call,
  channel: Channel,
  deadline: Deadline,
  method: string,
  given: JsonObject,
  {headers, isDirect, owner = call}: RequestOptions,
): Promise<JsonObject> {
  const {client, isModern, layer} = channel
  const {signal} = deadline
  const stopped = layer.failure ?? (signal.aborted ? interruption(signal) : undefined)
  if (stopped) throw stopped.with({unsent: true})

  const level = call.requester.logLevel ?? (call.onLog && 'debug')
  if (level && !isModern) askForLogs(channel, level, owner)
  const isWork = isDirect || !isRepeatable(method)
  const params = withMeta(
    withMeta(given, isWork ? call.options.meta : undefined),
    level && isModern ? {[LOG_LEVEL_KEY]: level} : undefined,
  )
  const onprogress = (progress: Progress): void => {
    deadline.noteProgress()
    call.options.onProgress?.(progress)
  }
  channel.hasState ||= !isRepeatable(method)
  try {
    if (isDirect) return await channel.request(method, params, {headers, owner, signal})
    const options = {headers, onprogress: method.endsWith('/list') ? undefined : onprogress, owner, signal}
    return (await client.request({method, params}, options)) as JsonObject
  } catch (error) {
    throw signal.aborted
      ? interruption(signal)
      : requestFailure(error, method, layer.failure, call.requester.serverWords)
  }
}

/** What the params have in `_meta` already stays. */
function withMeta(params: JsonObject, meta?: JsonObject): JsonObject {
  return meta && Object.keys(meta).length > 0 ? {...params, _meta: {...meta, ...asObject(params._meta)}} : params
}

function askForLogs(channel: Channel, level: string, {requester}: Owner): void {
  if (!channel.capabilities.logging || logLevels.get(channel) === level) return
  logLevels.set(channel, level)
  channel.client.request({method: 'logging/setLevel', params: {level}}, {owner: {requester}}).catch(() => {})
}

function unanswered(method: string): CliError {
  const hint =
    method === 'roots/list' ? 'Name its folders with --root DIR.' : 'Use a client that has a language model for this.'
  return new CliError('UNANSWERED', `The server needs an answer to ${method}, and there is none to give.`, hint)
}
