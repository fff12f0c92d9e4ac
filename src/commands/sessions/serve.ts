import * as Args from '@oclif/core/args'

import {BaseCommand} from '../../cli/base-command.js'
import {NOT_FROM_STDIN} from '../../cli/flag-kinds.js'
import type {Traits} from '../../keep-alive/traits.js'

export default class SessionsServe extends BaseCommand {
  static override hidden = true
  static override summary = 'Be the keep-alive process. --keep-alive starts it.'
  static override args = {
    folder: Args.string({...NOT_FROM_STDIN, required: true}),
    traits: Args.string({...NOT_FROM_STDIN, required: true}),
  }

  protected async execute(): Promise<void> {
    const {args} = await this.read(SessionsServe)
    const {Keeper} = await import('../../keep-alive/keeper.js')
    const keeper = new Keeper(args.folder, JSON.parse(args.traits) as Traits, this.findCommand)
    // A promise that some plugin left dangling must not end everybody's servers.
    process.on('unhandledRejection', () => {})
    await keeper.serve(this.context.signal)
  }
}
