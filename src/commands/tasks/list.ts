import {BaseCommand} from '../../cli/base-command.js'
import {configFlag, guardFlags} from '../../cli/entry-flags.js'
import {jsonFlag} from '../../cli/flags.js'
import {listTasks} from '../../detached/list.js'
import {cellsOf, HEADER} from '../../detached/show.js'
import {TaskStore} from '../../detached/store.js'
import {printTable} from '../../terminal/table.js'

export default class TasksList extends BaseCommand {
  static override summary = 'List the tasks that call --detach has started, as they were last seen.'
  static override examples = ['mcpcli tasks list']
  static override flags = {...configFlag, ...guardFlags, ...jsonFlag}

  protected async execute(): Promise<void> {
    const {env, stderr, stdout} = this.context
    const {flags} = await this.read(TasksList)
    await new TaskStore(env).clearOld()
    const tasks = await listTasks(this.context, flags)
    if (flags.json) return stdout.json(tasks)
    if (tasks.length === 0) stderr.line('There is no task. mcpcli call --detach starts one.')
    return printTable(stdout, tasks.map(cellsOf), HEADER)
  }
}
