import * as Flags from '@oclif/core/flags'

import {inspect} from '../check/inspect.js'
import {jsonFlag, serverFlags} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {counted} from '../text/count.js'
import {oneLine} from '../text/escape.js'

export default class Check extends ServerCommand {
  static override summary = 'Find what mcpcli forgives in a server and stricter clients will not.'
  static override description =
    'It calls no tool, and exits 1 on an error. It always starts a fresh server, since starting and ending are checked too.'
  static override usage = 'check [--server SERVER] [FLAGS]'
  static override examples = ['mcpcli check -s demo', 'mcpcli check -s ./server.py --strict --json']
  static override flags = {...serverFlags, ...jsonFlag, strict: Flags.boolean({summary: 'Exit 1 on warnings too.'})}

  protected async execute(): Promise<number> {
    const {stdout} = this.context
    const input = await this.read(Check)
    const interaction = await this.open(input, {asksAfresh: true})
    const inspection = await inspect(interaction, () => this.release(interaction))
    const {findings, protocolVersion, startMs, toolCount, toolListBytes} = inspection
    const errors = findings.filter(({severity}) => severity === 'error').length

    if (input.flags.json) await stdout.json(inspection)
    else {
      const {dim, red, yellow} = stdout.paint
      const lines = findings.flatMap(({fix, message, place, rule, severity}) => [
        `${(severity === 'error' ? red : yellow)(severity)} ${oneLine(place)}: ${oneLine(message)} ${dim(`[${rule}]`)}`,
        dim(`  Fix: ${fix}`),
      ])
      const size = `${counted(toolCount, 'tool')} in ${counted(toolListBytes, 'byte')}`
      const tally = `${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}`
      await stdout.lines([...lines, `Started in ${startMs} ms on revision ${protocolVersion}; ${size}. ${tally}.`])
    }
    return Number((input.flags.strict ? findings.length : errors) > 0)
  }
}
