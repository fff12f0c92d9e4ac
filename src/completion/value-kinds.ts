// What kind of value a flag or an argument takes, which is how Tab knows what to offer for it.
import type {CommandSpec, InputSpec, ValueKind} from './manifests.js'

/** To spread into a flag or an argument: `Flags.string({...takes('file'), summary: …})`. */
export function takes(valueKind: ValueKind): object {
  return {valueKind}
}

type Inputs = Record<string, object>

/** oclif's manifest drops a flag's own members but keeps a command's, so the kinds are copied there. */
export function withValueKinds<T extends {args?: Inputs; flags?: Inputs}>(command: T): T {
  const inputs = Object.entries<{valueKind?: ValueKind}>({...command.args, ...command.flags})
  const kinds = inputs.flatMap(([name, {valueKind}]) => (valueKind ? [[name, valueKind] as const] : []))
  return Object.assign(command, {valueKinds: Object.fromEntries(kinds)})
}

/** For plugins, whose flags are plain oclif. The first that fits `COMMAND NAME PLACEHOLDER` decides. */
const CONVENTIONS: Array<[RegExp, ValueKind]> = [
  [/ FILE$| (?:file|path) $|^plugins:(?:add|install) plugin /, 'file'],
  [/ DIR$| (?:dir|folder) $/, 'folder'],
  [/ SERVER$| server $/, 'server'],
  [/ tool /, 'tool'],
  [/ uri /, 'resource'],
  [/^plugins:(?:inspect|remove|uninstall|unlink) plugin /, 'plugin'],
]

export function kindOf({id, valueKinds}: CommandSpec, {helpValue = '', name}: InputSpec): ValueKind | undefined {
  return valueKinds?.[name] ?? CONVENTIONS.find(([pattern]) => pattern.test(`${id} ${name} ${helpValue}`))?.[1]
}
