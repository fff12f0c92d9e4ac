import {handleArg, TaskCommand, taskFlags} from '../../cli/task-command.js'
import {linesOf, questionsIn, summaryOf} from '../../detached/show.js'

export default class TasksGet extends TaskCommand {
  static override summary = 'Show the status of a task, without waiting for it.'
  static override examples = ['mcpcli tasks get task-1a2b3c4d']
  static override args = handleArg
  static override flags = taskFlags

  protected async fetchAndPrint(): Promise<void> {
    const {stderr, stdout} = this.context
    const input = await this.read(TasksGet)
    const {interaction, task} = await this.openTask(input)
    if (interaction) await task.refresh(interaction.call())
    task.throwIfLost()

    const {ending, status, taskId} = task.record
    const held = ending ? [] : (interaction?.connection.taskQuestions.of(taskId).all ?? [])
    const questions = [...questionsIn(task.latest), ...held]
    const summary = summaryOf(task.handle, task.record)
    if (input.flags.json) return stdout.json({...summary, ...(questions.length > 0 && {questions})})
    await stdout.lines(linesOf(summary, questions))
    const next = status === 'input_required' ? 'To answer it' : ending && !ending.error && 'For its result'
    if (next) stderr.line(stderr.paint.dim(`${next}: ${task.waitCommand()}`))
  }
}
