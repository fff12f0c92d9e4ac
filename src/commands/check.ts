import * as Flags from '@oclif/core/flags'

import {arrange, RULES} from '../check/findings.js'
import {reportLines} from '../check/report.js'
import {REPEATABLE} from '../cli/flag-kinds.js'
import {jsonFlag, serverFlags} from '../cli/flags.js'
import {ignoredKeepFlags} from '../cli/keep-flags.js'
import {ServerCommand} from '../cli/server-command.js'
import {usageError} from '../errors.js'
import {didYouMean} from '../text/suggest.js'

export default class Check extends ServerCommand {
  static override summary = 'Find the faults of a server that stricter clients refuse.'
  static override description =
    'It calls no tool, and exits 1 on an error. It always starts a fresh server, since starting and ending are checked too.'
  static override usage = 'check [--server SERVER] [FLAGS]'
  static override examples = [
    'mcpcli check -s demo',
    'mcpcli check -s ./server.py --strict --ignore missing-description',
  ]
  static override flags = {
    ...serverFlags,
    ...jsonFlag,
    ignore: Flags.string({...REPEATABLE, helpValue: 'RULE', summary: 'Leave out the findings of this rule.'}),
    ...ignoredKeepFlags,
    strict: Flags.boolean({summary: 'Exit 1 on warnings too.'}),
  }

  protected override readonly canKeep = false

  protected async execute(): Promise<number> {
    const {stdout} = this.context
    const input = await this.read(Check)
    const {ignore = [], json, strict} = input.flags
    const rules = Object.keys(RULES)
    const unknown = ignore.find((rule) => !rules.includes(rule))
    if (unknown !== undefined)
      throw usageError(
        `There is no rule "${unknown}".`,
        didYouMean(unknown, rules, 'Each finding ends with its rule, in brackets.'),
      )

    const {inspect} = await import('../check/inspect.js')
    const interaction = await this.open(input, {asksAfresh: true})
    const inspection = await inspect(interaction, () => this.release(interaction))
    inspection.findings = arrange(inspection.findings, ignore)
    this.verdict = Number(inspection.findings.some(({severity}) => strict || severity === 'error'))

    await (json ? stdout.json(inspection) : stdout.lines(reportLines(inspection, stdout.paint)))
    return this.verdict
  }
}
