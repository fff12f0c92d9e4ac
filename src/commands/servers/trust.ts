import {BaseCommand} from '../../cli/base-command.js'
import {jsonFlag} from '../../cli/flags.js'
import {approvalLines} from '../../servers/approval.js'
import {type Recipe, readRecipe} from '../../servers/prepare.js'
import {searchEditors} from '../../servers/search.js'
import {listingsOf} from '../../servers/source.js'
import {grantTrust} from '../../servers/trust.js'
import {messageOf} from '../../errors.js'
import {oneLine} from '../../text/escape.js'
import {report} from '../../terminal/report.js'

export default class ServersTrust extends BaseCommand {
  static override summary = 'Trust the servers in this project’s files, and print what they would run.'
  static override description = 'An entry that is added or changed later needs trust again.'
  static override usage = 'servers trust [--json]'
  static override examples = ['mcpcli servers trust']
  static override flags = jsonFlag

  protected async execute(): Promise<number> {
    const {context} = this
    const {flags} = await this.read(ServersTrust)
    const sources = await searchEditors(context)
    const projects = sources.filter(({needsTrust}) => needsTrust)
    const recipes: Recipe[] = []
    for (const listing of listingsOf(sources).filter(({source}) => source.needsTrust))
      await readRecipe(context, listing).then(
        (recipe) => recipes.push(recipe),
        (error: unknown) => context.stderr.warn(`${oneLine(messageOf(error))} It was left out.`),
      )

    const parsed = projects.filter(({fault}) => !fault).map(({path}) => path)
    if (parsed.length > 0) await grantTrust(context.env, recipes, parsed)
    if (flags.json) await context.stdout.json(recipes.map(describe))
    else await context.stdout.lines(recipes.flatMap(approvalLines))
    context.stderr.line(
      recipes.length > 0 ? 'Trusted. To undo it: mcpcli servers untrust' : 'This project has no server to trust.',
    )
    const faults = projects.flatMap(({fault}) => fault ?? [])
    for (const fault of faults) await report(fault, context)
    return Number(faults.length > 0)
  }
}

function describe(recipe: Recipe): object {
  const {name, source} = recipe.listing
  const [, ...details] = approvalLines(recipe).map((line) => line.trim())
  return {name, source: source.dialect.name, file: source.path, details}
}
