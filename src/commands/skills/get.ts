import {join} from 'node:path'

import * as Args from '@oclif/core/args'
import * as Flags from '@oclif/core/flags'

import {NOT_FROM_STDIN} from '../../cli/flag-kinds.js'
import {jsonFlag, serverFlags} from '../../cli/flags.js'
import {ServerCommand} from '../../cli/server-command.js'
import {usageError} from '../../errors.js'
import {printResource} from '../../explore/resources.js'
import {absolutePath, expandHome} from '../../files/folders.js'
import {findSkill} from '../../skills/catalogue.js'
import {skillFault} from '../../skills/entry.js'
import {fetchFile, fetchSkill} from '../../skills/fetch.js'
import {saveSkill} from '../../skills/save.js'
import {commandLine} from '../../text/command-line.js'

export default class SkillsGet extends ServerCommand {
  static override summary = 'Print a skill’s SKILL.md, or save the whole skill.'
  static override description =
    'Each file is checked against the size and the digest in the skill’s entry, and SKILL.md against its front matter. If a check fails, nothing is printed or saved.'

  static override usage = 'skills get URI [--save DIR] [--server SERVER] [FLAGS]'
  static override args = {
    uri: Args.string({
      ...NOT_FROM_STDIN,
      description: 'The skill’s URI or name, or the URI of one of its files.',
      required: true,
    }),
  }

  static override examples = [
    'mcpcli skills get skill://refunds/SKILL.md -s billing',
    'mcpcli skills get refunds -s billing --save .claude/skills/refunds',
  ]

  static override flags = {
    ...serverFlags,
    ...jsonFlag,
    save: Flags.string({
      helpValue: 'DIR',
      summary: 'Write every file of the skill into this folder, and print their paths.',
    }),
  }

  protected async execute(): Promise<void> {
    const {context} = this
    const input = await this.read(SkillsGet)
    const {json, save} = input.flags
    if (save === '') throw usageError('--save names no folder.', 'Give it one, such as --save skills/NAME.')
    const interaction = await this.open(input)
    const listLine = commandLine(['skills', 'list', ...this.serverWords(input, interaction.server)])
    const {file, skill} = await findSkill(interaction.call(), input.args.uri, listLine)

    if (save === undefined) {
      const contents = [(await fetchFile(interaction.call(), skill, file)).content]
      if (skill.isDynamic) context.warn('The server generates this skill, so only its front matter is verified.')
      return json
        ? context.stdout.json({skill: skill.entry, contents})
        : printResource(context, {contents}, this.plugins)
    }

    if (skill.isDynamic)
      throw skillFault(
        skill.uri,
        'the server generates it, and lists no files that could be verified',
        'Read it without --save.',
      )
    const files = await fetchSkill(() => interaction.call(), skill)
    saveSkill(absolutePath(save, context), files)
    const saved = files.map(({path}) => join(expandHome(save, context), ...path))
    return json ? context.stdout.json({skill: skill.entry, saved}) : context.stdout.text(`${saved.join('\n')}\n`)
  }
}
