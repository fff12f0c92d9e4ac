import {readFileSync} from 'node:fs'
import {join} from 'node:path'

import {BaseCommand} from '../cli/base-command.js'
import {ROOT} from '../package.js'

export default class Skill extends BaseCommand {
  static override summary = 'Print a SKILL.md that teaches a coding agent to use mcpcli.'
  static override examples = ['mkdir -p .claude/skills/mcpcli && mcpcli skill > .claude/skills/mcpcli/SKILL.md']

  protected async execute(): Promise<void> {
    await this.read(Skill)
    return this.context.stdout.text(readFileSync(join(ROOT, 'docs', 'SKILL.md'), 'utf8'))
  }
}
