// A command that takes the handle of a detached task, and finds its server from any folder.
import * as Args from '@oclif/core/args'

import {takes} from '../completion/value-kinds.js'
import {Guard, LIST_HINT, resolveAgain} from '../detached/origin.js'
import {TaskStore} from '../detached/store.js'
import {DetachedTask, serverGone} from '../detached/task.js'
import {CliError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import {acquireKept} from '../keep-alive/hand-over.js'
import {oneLine, truncate} from '../text/escape.js'
import {NOT_FROM_STDIN} from './flag-kinds.js'
import {jsonFlag, serverFlags} from './flags.js'
import {ResultCommand} from './result-command.js'
import type {ServerInput} from './server-command.js'

export const handleArg = {
  handle: Args.string({
    ...NOT_FROM_STDIN,
    ...takes('task'),
    description: 'What call --detach printed.',
    required: true,
  }),
}

export const taskFlags = {
  ...jsonFlag,
  config: serverFlags.config,
  header: serverFlags.header,
  login: serverFlags.login,
  'no-input': serverFlags['no-input'],
  'read-only': serverFlags['read-only'],
  server: {...serverFlags.server, summary: 'A remote server, if the handle no longer leads to it.'},
  timeout: serverFlags.timeout,
  verbose: serverFlags.verbose,
}

type TaskInput = ServerInput & {args: {handle: string}}

export abstract class TaskCommand extends ResultCommand {
  /** A task that has ended needs no server, and comes with no interaction. Call it before anything is printed. */
  protected async openTask(input: TaskInput): Promise<{interaction?: Interaction; task: DetachedTask}> {
    const task = await this.#find(input)
    const {kept, origin} = task.record
    const lease = kept && !task.record.ending ? await acquireKept(kept.id, this.host) : undefined
    if (lease?.kept) {
      task.kept = lease.kept
      const {server} = lease.kept.target
      const flags = {...input.flags, config: origin.config, header: undefined, server: origin.name}
      const interaction = await this.open({...input, flags}, {lease, server})
      task.hold()
      return {interaction, task}
    }

    // Its server is let go when it ends, which may have been just now.
    if (task.reread() && task.record.ending) return {task}
    const isNamed = input.flags.server !== undefined
    const hasCredentials = origin.isReachable || isNamed || input.flags.header !== undefined
    if (origin.address === undefined || !hasCredentials) throw serverGone(task)
    const server = await resolveAgain(this.context, origin, input.flags)
    const {config, name, protocol, roots: root, transport} = origin
    const flags = {...input.flags, protocol, root, transport, ...(!isNamed && {config, server: name})}
    return {interaction: await this.open({...input, flags}, {server}), task}
  }

  async #find({args, flags}: TaskInput): Promise<DetachedTask> {
    const {context} = this
    const store = new TaskStore(context.env)
    // A handle that was saved to a file may bring its line ending.
    const handle = args.handle.trim()
    const record = store.read(handle)
    if (!record)
      throw new CliError('UNKNOWN_TASK', `No task has the handle "${truncate(oneLine(handle), 60)}".`, LIST_HINT)
    const refusal = await new Guard(context, flags).refusalOf(record)
    if (refusal) throw refusal
    return new DetachedTask(handle, record, store, context)
  }
}
