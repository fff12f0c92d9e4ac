// The tasks that a caller may see, as they were last seen. No server is asked.
import {toCliError} from '../errors.js'
import {answersIn, listKept, silentIn} from '../keep-alive/queries.js'
import type {User} from '../servers/user.js'
import {Guard, type GuardFlags} from './origin.js'
import {summaryOf, type TaskSummary} from './show.js'
import {TaskStore} from './store.js'
import {LOST} from './task.js'

/** The oldest first. */
export async function listTasks(user: User, flags: GuardFlags): Promise<TaskSummary[]> {
  const [store, guard] = [new TaskStore(user.env), new Guard(user, flags)]
  const handles = store.handles()
  // The kept servers are listed before the files are read, since a task that ends meanwhile is stored before its server goes.
  const replies = await listKept(user.env)
  const living = new Set(answersIn(replies).map(({id}) => id))
  const isAnySilent = silentIn(replies).length > 0

  const summaries: TaskSummary[] = []
  for (const handle of handles) {
    try {
      const record = store.read(handle)
      if (!record || (await guard.refusalOf(record))) continue
      const {ending, kept, origin} = record
      const isGone = kept && !living.has(kept.id) && !isAnySilent
      const isLost = isGone && !ending && origin.address === undefined
      summaries.push(summaryOf(handle, isLost ? {...record, status: LOST, statusMessage: undefined} : record))
    } catch (error) {
      const {hint, message} = toCliError(error)
      user.warn(`${message} ${hint}`)
    }
  }
  return summaries.sort((one, other) => Date.parse(one.startedAt) - Date.parse(other.startedAt))
}
