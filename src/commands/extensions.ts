import {BaseCommand} from '../cli/base-command.js'
import {jsonFlag} from '../cli/flags.js'
import {inspectPlugins} from '../plugins/inspect.js'
import {allRenderers} from '../renderers/registry.js'
import {printTable} from '../terminal/table.js'
import {allTransports} from '../transports/registry.js'

export default class Extensions extends BaseCommand {
  static override summary = 'List every transport and renderer, what it matches and where it comes from.'
  static override description = 'Of two that match equally well, the one listed first is used.'
  static override examples = ['mcpcli extensions', 'mcpcli extensions --json']
  static override flags = {...jsonFlag}

  protected async execute(): Promise<void> {
    const {env, stderr, stdout} = this.context
    const {flags} = await this.read(Extensions)
    const plugins = inspectPlugins(env)
    for (const fault of plugins.faults) stderr.warn(fault)

    const transports = allTransports(plugins).map(({declaration: {extensions = [], name, schemes = []}, plugin}) => ({
      kind: 'transport',
      name,
      schemes,
      extensions,
      plugin: plugin ?? null,
    }))
    const renderers = allRenderers(plugins).map(({declaration: {block, mimeType, name}, plugin}) => ({
      kind: 'renderer',
      name,
      block,
      mimeType: mimeType ?? null,
      plugin: plugin ?? null,
    }))
    if (flags.json) return stdout.json([...transports, ...renderers])

    const rows = [...transports, ...renderers].map((extension) => {
      const matches =
        'block' in extension
          ? [extension.block, extension.mimeType ?? '']
          : [...extension.schemes.map((scheme) => `${scheme}://`), ...extension.extensions]
      const otherwise = extension.plugin ? 'only by name' : 'any other command'
      return [extension.name, extension.kind, extension.plugin ?? 'built-in', matches.join(' ') || otherwise]
    })
    return printTable(stdout, rows, ['NAME', 'KIND', 'FROM', 'MATCHES'])
  }
}
