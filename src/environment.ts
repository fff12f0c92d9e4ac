/** A caller's variables. They are passed along, since one process may serve several callers. */
export type Environment = Readonly<Record<string, string | undefined>>

/** The working folder and the variables that a command is run with. */
export interface Invocation {
  readonly cwd: string
  readonly env: Environment
}

export const IS_WINDOWS = process.platform === 'win32'

/** The form in which two names of variables are compared. On Windows, `Path` and `PATH` are one variable. */
export function variableKey(name: string, platform = process.platform): string {
  return platform === 'win32' ? name.toUpperCase() : name
}

/** A later variable replaces an earlier one that the system would take for the same. */
export function mergeVariables<T>(...layers: Array<Readonly<Record<string, T>> | undefined>): Record<string, T> {
  const pairs = layers.flatMap((layer) => Object.entries(layer ?? {}))
  return Object.fromEntries(new Map(pairs.map((pair) => [variableKey(pair[0]), pair])).values())
}

/** Makes a plain object of variables answer as `process.env` does, which on Windows ignores the case of a name. */
export function asEnvironment(variables: Environment, platform = process.platform): Environment {
  if (platform !== 'win32') return variables
  const names = new Map(Object.keys(variables).map((name) => [variableKey(name, platform), name]))
  const spelled = (name: string | symbol): string | symbol =>
    (typeof name === 'string' && names.get(variableKey(name, platform))) || name
  return new Proxy(variables, {
    get: (target, name): unknown => Reflect.get(target, spelled(name)),
    getOwnPropertyDescriptor: (target, name) => Reflect.getOwnPropertyDescriptor(target, spelled(name)),
  })
}
