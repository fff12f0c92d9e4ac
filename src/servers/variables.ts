// Fills in the placeholders of one entry.
import {basename, dirname, resolve, sep} from 'node:path'

import {asEnvironment, type Environment} from '../environment.js'
import {messageOf} from '../errors.js'
import {expandHome, homeFolder} from '../files/folders.js'
import {readTextSync} from '../files/read.js'
import {getOwn} from '../json/values.js'
import {setVariableLine} from '../text/command-line.js'
import type {Entry} from './config-file.js'
import type {Field} from './dialect.js'
import {entryError} from './entry.js'
import {projectRoot} from './project.js'
import {parseTemplate, parseValue, type Part, type Placeholder} from './template.js'
import type {User} from './user.js'

export class Variables {
  /** Whether a `${cmd:…}` was met, and left as it is written. */
  hasSkippedCommands = false
  /** Gives a command's output. Until it is set, commands are skipped. */
  runCommand?: (command: string) => Promise<string>
  /** What was asked for, run or warned of, so that it happens once. */
  readonly #done = new Map<string, string>()

  constructor(
    private readonly user: User,
    private readonly entry: Entry,
    private readonly env: Environment,
    private readonly mayAsk: boolean,
  ) {}

  /** A value is never expanded again. `name` is that of the variable or the header whose value `text` is. */
  expand(text: string, field: Field = 'other', name?: string): Promise<string> {
    return this.#join(parseValue(text, this.entry.file.dialect, field, name), field)
  }

  lookUp(name: string): string | undefined {
    const value = getOwn(asEnvironment(this.env), name) as string | undefined
    if (value !== undefined) this.user.secrets.addServer({env: {[name]: value}}, this.user.env)
    return value
  }

  /** A file that the entry names. A relative one is in its project, or else in the caller's folder. */
  path(expanded: string): string {
    return resolve(this.entry.file.root ?? this.user.cwd, expandHome(expanded, this.user))
  }

  required(name: string): string {
    const value = this.lookUp(name)
    if (value !== undefined) return value
    throw entryError(this.entry, `needs the variable ${name}, which is not set`, `Set it: ${setVariableLine(name)}`)
  }

  #file(path: string): string {
    const {dialect, path: configPath} = this.entry.file
    // OpenCode's paths start at the file that holds them.
    const folder = dialect.variables.includes('dollarless') ? dirname(configPath) : this.path('')
    try {
      const value = readTextSync(resolve(folder, expandHome(path, this.user))).trim()
      this.user.secrets.add(value)
      return value
    } catch (error) {
      throw entryError(this.entry, `needs the file ${path}`, messageOf(error))
    }
  }

  async #fill(placeholder: Placeholder, field: Field): Promise<string> {
    const {entry, mayAsk, runCommand, user} = this
    const {argument, kind, written} = placeholder
    switch (kind) {
      case 'cmd':
        if (runCommand) return this.#once(written, () => runCommand(argument))
        this.hasSkippedCommands = true
        return written
      case 'file':
        return this.#file(argument)
      case 'foreign':
      case 'unknown': {
        // On a command line, a shell or the server may know it. Over the network, nobody will.
        if (kind === 'unknown' && field !== 'url' && field !== 'headers') return written
        const fault = `has the placeholder ${written}, which cannot be filled in a file of ${entry.file.dialect.name}`
        throw entryError(entry, fault, 'Write the value there, or a variable in that file’s own syntax.')
      }
      case 'input':
      case 'option': {
        const {askForInput, askForOption} = await import('./inputs.js')
        return this.#once(written, () => (kind === 'input' ? askForInput : askForOption)(user, entry, argument, mayAsk))
      }
      case 'variable':
        return this.#variable(placeholder, field)
      case 'workspace':
        return workspaceValue(argument, user, entry)
    }
  }

  /** One after the other, since a person may be asked. */
  async #join(parts: Part[], field: Field): Promise<string> {
    let text = ''
    for (const part of parts) text += typeof part === 'string' ? part : await this.#fill(part, field)
    return text
  }

  async #once(key: string, work: () => Promise<string> | string): Promise<string> {
    if (!this.#done.has(key)) this.#done.set(key, await work())
    return this.#done.get(key)!
  }

  #variable({argument: name, fallback, written}: Placeholder, field: Field): Promise<string> | string {
    const {dialect} = this.entry.file
    const value = this.lookUp(name)
    if (fallback !== undefined) return value || this.#join(parseTemplate(fallback, dialect), field)
    const rule = dialect.unset?.[field] ?? dialect.unset?.anywhere
    if (value !== undefined || rule === undefined) return value ?? this.required(name)
    if (rule !== 'warned') return rule === 'empty' ? '' : written
    return this.#once(written, () => {
      this.user.warn(`The variable ${name} is not set, so the server gets ${written} as it is written.`)
      return written
    })
  }
}

/** The value of `${workspaceFolder}` or one of its kin. */
export function workspaceValue(name: string, {cwd, env}: User, {file}: Entry): string {
  if (name === 'userHome') return homeFolder(env)
  if (name === 'pathSeparator' || name === '/') return sep
  const folder = file.root ?? projectRoot(cwd)
  return name === 'workspaceFolderBasename' ? basename(folder) : folder
}
