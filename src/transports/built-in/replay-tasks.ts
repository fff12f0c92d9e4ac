// Replays tasks. A call that was recorded several times has a task for each, and the answers to a task's questions may
// be those that another of them got. The client's task then goes on as that other one did.
import {RELATED_TASK} from '../../json/rpc.js'
import {asObject, isObject, type JsonObject} from '../../json/values.js'
import type {Exchange} from './replay-exchanges.js'
import {type ExchangeIndex, Turns} from './replay-index.js'

const CARRY_ANSWERS = ['tasks/result', 'tasks/update']

export class ReplayedTasks {
  /** By the id that the client knows: the recorded task that it follows, and all that the same call started. */
  readonly #tasks = new Map<unknown, {followed: string; siblings: Exchange[]}>()

  constructor(private readonly index: ExchangeIndex) {}

  /** Like the index's own `find`, and also for a request about no task. */
  find(method: string, params: JsonObject): Turns | undefined {
    const task = this.#tasks.get(params.taskId)
    if (!task) return this.index.find(method, params)
    const about = (taskId?: string): Turns | undefined => this.index.find(method, {...params, taskId})
    if (!CARRY_ANSWERS.includes(method)) return about(task.followed)
    const ids = new Set([task.followed, ...task.siblings.map(({createdTask}) => createdTask)])
    const exchanges = [...ids].flatMap((id) => about(id)?.exchanges ?? [])
    return exchanges.length > 0 ? new Turns(method, exchanges) : undefined
  }

  /** `turns` are those that `find` gave for the request. */
  notePlayed(exchange: Exchange, params: JsonObject, turns: Turns): void {
    const {createdTask, subject} = exchange
    const task = this.#tasks.get(params.taskId)
    if (createdTask !== undefined) this.#follow(createdTask, createdTask, exchange, turns.exchanges)
    else if (task && task.followed !== subject) this.#follow(params.taskId, subject, exchange, task.siblings)
  }

  #follow(id: unknown, followed: string, from: Exchange, siblings: Exchange[]): void {
    this.#tasks.set(id, {followed, siblings})
    this.index.find('tasks/get', {taskId: followed})?.rewindTo(from.position)
  }
}

/** A message for a request about a task, naming that task by the id that the client knows. */
export function withTaskId(message: JsonObject, taskId: unknown): JsonObject {
  const key = message.method === undefined ? 'result' : 'params'
  const body = message[key]
  if (taskId === undefined || !isObject(body)) return message
  const meta = asObject(body._meta)
  const related = RELATED_TASK in meta && {_meta: {...meta, [RELATED_TASK]: {...asObject(meta[RELATED_TASK]), taskId}}}
  return {...message, [key]: {...body, ...('taskId' in body && {taskId}), ...related}}
}
