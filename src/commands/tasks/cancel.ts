import {handleArg, TaskCommand, taskFlags} from '../../cli/task-command.js'
import {cancel} from '../../detached/cancel.js'
import {summaryOf} from '../../detached/show.js'

export default class TasksCancel extends TaskCommand {
  static override summary = 'Cancel a task.'
  static override examples = ['mcpcli tasks cancel task-1a2b3c4d']
  static override args = handleArg
  static override flags = taskFlags

  protected async fetchAndPrint(): Promise<void> {
    const {stderr, stdout} = this.context
    const input = await this.read(TasksCancel)
    const {interaction, task} = await this.openTask(input)
    const isConfirmed = !interaction || (await cancel(task, interaction.call({onProgress: undefined})))
    task.throwIfLost()

    const {handle, record} = task
    if (!isConfirmed)
      stderr.warn(`${record.origin.name} took the request, but has not confirmed that the task stopped.`)
    else if (record.status === 'cancelled') stderr.line(`Cancelled ${handle}.`)
    else stderr.line(`The task had already ${record.status}. For its outcome: ${task.waitCommand()}`)
    if (input.flags.json) await stdout.json(summaryOf(handle, record))
  }
}
