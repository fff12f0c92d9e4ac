import {resolve} from 'node:path'

import {BaseCommand} from '../../cli/base-command.js'
import {configFlag} from '../../cli/entry-flags.js'
import {jsonFlag} from '../../cli/flags.js'
import {projectLocations} from '../../servers/discover.js'
import {revokeTrust} from '../../servers/trust.js'
import {oneLine} from '../../text/escape.js'

export default class ServersUntrust extends BaseCommand {
  static override summary = 'Stop trusting the servers in this project’s files.'
  static override usage = 'servers untrust [--config FILE] [--json]'
  static override examples = ['mcpcli servers untrust']
  static override flags = {...jsonFlag, config: {...configFlag.config, summary: 'Stop trusting this file’s servers.'}}

  protected async execute(): Promise<void> {
    const {cwd, stderr, stdout} = this.context
    const {flags} = await this.read(ServersUntrust)
    const paths =
      flags.config === undefined ? projectLocations(cwd).map(({path}) => path) : [resolve(cwd, flags.config)]
    const revoked = await revokeTrust(this.context, paths)
    if (flags.json) return stdout.json(revoked.map((file) => ({file})))
    for (const file of revoked) stderr.line(`No longer trusted: ${oneLine(file)}`)
    if (revoked.length === 0) stderr.line('Nothing in this project was trusted.')
  }
}
