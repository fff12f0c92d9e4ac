// Tasks as `tasks list` and `tasks get` print them.
import {asObject, asString, type JsonObject} from '../json/values.js'
import {fieldNames} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import {oneLine} from '../text/escape.js'
import type {TaskRecord} from './store.js'

export interface TaskSummary {
  /** Why it failed, was cancelled or is lost. */
  error?: string
  handle: string
  seenAt: string
  server: string
  startedAt: string
  status: string
  statusMessage?: string
  taskId: unknown
  tool: string
}

export const HEADER = ['HANDLE', 'STATUS', 'SEEN', 'TOOL', 'SERVER']
const UNITS = Object.entries({d: 86_400, h: 3600, m: 60})

export function summaryOf(handle: string, record: TaskRecord): TaskSummary {
  const {ending, origin, seenAt, startedAt, status, statusMessage, taskId, tool} = record
  const error = ending?.error?.message
  return {handle, status, statusMessage, error, tool: tool.name, server: origin.name, taskId, startedAt, seenAt}
}

export function cellsOf({handle, seenAt, server, status, tool}: TaskSummary): string[] {
  return [handle, status, ago(seenAt), tool, server]
}

/** `questions` are the parameters of its open elicitation requests. */
export function linesOf(summary: TaskSummary, questions: JsonObject[]): string[] {
  const {error, server, startedAt, status, statusMessage, tool} = summary
  const fields = [
    ['Status', status],
    ['Message', error ?? statusMessage],
    ...questions.map((params) => ['Question', questionLine(params)]),
    ['Tool', tool],
    ['Server', server],
    ['Started', ago(startedAt)],
  ]
  return fields.flatMap(([name, value]) => (value ? `${name}: ${oneLine(value)}` : []))
}

/** The questions that a task of the 2026 extension carries. */
export function questionsIn(task: JsonObject = {}): JsonObject[] {
  const requests = Object.values(asObject(task.inputRequests)).map(asObject)
  return requests.filter(({method}) => method === 'elicitation/create').map(({params}) => asObject(params))
}

function ago(time: string): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000)
  const [unit, size] = UNITS.find(([, least]) => seconds >= least) ?? ['s', 1]
  return `${Math.floor(seconds / size)}${unit} ago`
}

function questionLine({message, requestedSchema}: JsonObject): string {
  const flags = fieldNames(Shape.of(requestedSchema)).map((name) => `--answer ${name}=…`)
  return `${asString(message) ?? ''}${flags.length > 0 ? ` (${flags.join(' ')})` : ''}`
}
