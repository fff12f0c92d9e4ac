import {basename} from 'node:path'

import * as Args from '@oclif/core/args'

import {BaseCommand} from '../cli/base-command.js'
import {NOT_FROM_STDIN} from '../cli/flag-kinds.js'
import {SHELLS} from '../completion/shells.js'
import {usageError} from '../errors.js'

export default class Autocomplete extends BaseCommand {
  static override summary = 'Print the script that sets up Tab in your shell.'
  static override description = 'With no shell named, it prints the one line to add to your shell’s start-up file.'
  static override args = {
    shell: Args.string({...NOT_FROM_STDIN, description: 'The shell to print it for.', options: [...SHELLS.keys()]}),
  }
  static override examples = [
    'mcpcli autocomplete',
    'source <(mcpcli autocomplete bash)',
    'mcpcli autocomplete fish | source',
  ]

  protected async execute(): Promise<void> {
    const {env, stderr, stdout} = this.context
    const {args} = await this.read(Autocomplete)
    if (args.shell) return stdout.text(SHELLS.get(args.shell)!.script)

    // Windows has no SHELL.
    const program = env.SHELL ? basename(env.SHELL, '.exe') : env.PSModulePath ? 'pwsh' : ''
    const shell = SHELLS.get(program === 'pwsh' ? 'powershell' : program)
    if (!shell)
      throw usageError(
        env.SHELL ? `There is no completion for ${env.SHELL}.` : 'SHELL is not set, so your shell is not known.',
        `Name one: mcpcli autocomplete ${[...SHELLS.keys()].join('|')}`,
      )
    stderr.line(`Add this line to ${shell.setUp.file}, and open a new shell:`)
    await stderr.flush()
    return stdout.line(shell.setUp.line)
  }
}
