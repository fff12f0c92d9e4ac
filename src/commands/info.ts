import * as Flags from '@oclif/core/flags'

import {jsonFlag, serverFlags} from '../cli/flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {takeSnapshot} from '../diff/take-snapshot.js'
import {asObject} from '../json/values.js'
import {printTable} from '../terminal/table.js'

export default class Info extends ServerCommand {
  static override summary =
    'Show a server’s name, version, protocol revision, transport, capabilities and instructions.'
  static override usage = 'info [--server SERVER] [FLAGS]'
  static override examples = ['mcpcli info -s demo', 'mcpcli info --snapshot -s demo > snapshot.json']
  static override flags = {
    ...serverFlags,
    ...jsonFlag,
    snapshot: Flags.boolean({
      summary: 'Print its tools, prompts, resource templates and instructions as JSON, for diff.',
    }),
  }

  protected async execute(): Promise<void> {
    const {stdout} = this.context
    const input = await this.read(Info)
    const call = (await this.open(input, {asksAfresh: true})).call()
    if (input.flags.snapshot) return stdout.json(await takeSnapshot(call))

    const channel = await call.connect()
    const {capabilities, instructions, revision: protocolVersion, transportName: transport} = channel
    const {name, title, version} = channel.serverInfo
    if (input.flags.json)
      return stdout.json({name, title, version, protocolVersion, transport, capabilities, instructions})

    const offers = Object.entries(capabilities).map(([capability, options]) => {
      const on = Object.entries(asObject(options)).flatMap(([option, value]) => (value ? [option] : []))
      return on.length > 0 ? `${capability} (${on.join(', ')})` : capability
    })
    const rows = Object.entries({
      Name: name,
      Title: title,
      Version: version,
      Protocol: protocolVersion,
      Transport: transport,
    })
    const known = rows.filter((row): row is [string, string] => typeof row[1] === 'string')
    await printTable(stdout, [...known, ...offers.map((offer, index) => [index === 0 ? 'Capabilities' : '', offer])])
    if (instructions) await stdout.line(`\n${instructions}`)
  }
}
