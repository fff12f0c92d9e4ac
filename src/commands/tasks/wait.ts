import {answerFlags} from '../../cli/flags.js'
import {toolOutputFlags} from '../../cli/output-flags.js'
import {handleArg, TaskCommand, taskFlags} from '../../cli/task-command.js'
import {serverWordsOf} from '../../detached/origin.js'
import {waitFor} from '../../detached/wait.js'
import {findOutputFault} from '../../mcp/call-tool.js'
import {readTool} from '../../mcp/tool-cache.js'

export default class TasksWait extends TaskCommand {
  static override summary = 'Wait for a task, and print its result as call would.'
  static override description =
    'Ctrl-C, a timeout and a question with no answer end only the wait. The result can be printed again for a week.'

  static override examples = ['mcpcli tasks wait task-1a2b3c4d', 'mcpcli tasks wait task-1a2b3c4d --answer colour=red']
  static override args = handleArg
  static override flags = {...taskFlags, ...answerFlags, ...toolOutputFlags}

  protected async fetchAndPrint(): Promise<number> {
    const input = await this.read(TasksWait)
    const printer = this.printerFor(input.flags)
    const {interaction, task} = await this.openTask(input)
    await printer.prepare()
    const declined =
      interaction && (await waitFor(task, interaction.connection, interaction.options).finally(() => interaction.end()))

    const result = task.result()
    const {ending, origin, tool} = task.record
    return this.printOutcome(printer, interaction, {
      declined,
      outputFault: () => findOutputFault(readTool(tool), result),
      result,
      serverLog: ending?.serverLog,
      serverWords: serverWordsOf(origin),
      tool,
    })
  }
}
