// Expands the variables in an entry's text, by the syntax of its file.
import {basename, resolve, sep} from 'node:path'

import {messageOf} from '../errors.js'
import {expandHome, homeFolder} from '../files/folders.js'
import {readTextSync} from '../files/read.js'
import {getOwn} from '../json/values.js'
import type {User} from './user.js'
import type {Syntax} from './dialect.js'
import {entryError} from './entry.js'
import type {Entry} from './config-file.js'

// A default may hold one more pair of braces, as in ${A:-${B}}.
const PLACEHOLDER = /\$\{((?:[^{}]|\{[^{}]*\})*)\}|\$([A-Za-z_]\w*)/g
const VARIABLE = /^(env:)?([A-Za-z_]\w*(?:\(x86\))?)(?::-(.*))?$/s
// Not a shell's ${name:-x} or ${name:2}.
const OF_A_KIND = /^([a-z][A-Za-z]*):([^-=+?\d\s].*)$/s
// What VS Code fills in from its window.
const OF_A_WINDOW = /^(?:cwd|execPath|(?:file|relativeFile)(?:[A-Z]\w*)?|lineNumber|selectedText)$/

export class Variables {
  readonly #inputs = new Map<string, string>()

  constructor(
    private readonly user: User,
    private readonly entry: Entry,
    private readonly mayAsk: boolean,
  ) {}

  /**
   * A value is never expanded again. What is no variable in this dialect stays, for a shell or the server to read,
   * unless the text `isSent` over the network.
   */
  async expand(text: string, isSent = false): Promise<string> {
    let [expanded, end] = ['', 0]
    for (const {0: written, 1: braced, 2: bare, index} of text.matchAll(PLACEHOLDER)) {
      const value = braced === undefined ? this.#bare(bare!) : await this.#braced(braced, isSent)
      expanded += text.slice(end, index) + (value ?? written)
      end = index + written.length
    }
    return expanded + text.slice(end)
  }

  /** A file that the entry names. A relative one is in its project, or else in the caller's folder. */
  path(expanded: string): string {
    return resolve(this.entry.file.root ?? this.user.cwd, expandHome(expanded, this.user))
  }

  valueOf(name: string): string {
    const {env, secrets} = this.user
    const value = this.#lookUp(name)
    if (value === undefined)
      throw entryError(this.entry, `needs the variable ${name}, which is not set`, `Set it: export ${name}=…`)
    secrets.addServer({env: {[name]: value}}, env)
    return value
  }

  #bare(name: string): string | undefined {
    return this.#has('bare') ? this.valueOf(name) : undefined
  }

  async #braced(inner: string, isSent: boolean): Promise<string | undefined> {
    const place = this.#has('workspace') ? await this.#workspace(inner) : undefined
    if (place !== undefined) return place

    const [, prefix, name, fallback] = VARIABLE.exec(inner) ?? []
    if (name && this.#has(prefix ? 'env' : 'braced'))
      return fallback === undefined || this.#lookUp(name) ? this.valueOf(name) : this.expand(fallback, isSent)

    const [, kind, argument = ''] = OF_A_KIND.exec(inner) ?? []
    if (kind === 'input' && this.#has('input')) return this.#input(argument)
    if (kind === 'file' && this.#has('file')) return this.#file(argument)
    const isEditors = kind !== undefined || (this.#has('workspace') && OF_A_WINDOW.test(inner))
    if (!isSent && (!isEditors || this.entry.file.dialect.variables.length === 0)) return undefined
    const fault = `has the placeholder \${${inner}}, which cannot be filled in a file of ${this.entry.file.dialect.name}`
    throw entryError(this.entry, fault, 'Write the value there, or a variable in that file’s own syntax.')
  }

  #file(path: string): string {
    try {
      const value = readTextSync(this.path(path)).trim()
      this.user.secrets.add(value)
      return value
    } catch (error) {
      throw entryError(this.entry, `needs the file ${path}`, messageOf(error))
    }
  }

  #has(syntax: Syntax): boolean {
    return this.entry.file.dialect.variables.includes(syntax)
  }

  async #input(id: string): Promise<string> {
    const {askForInput} = await import('./inputs.js')
    if (!this.#inputs.has(id)) this.#inputs.set(id, await askForInput(this.user, this.entry, id, this.mayAsk))
    return this.#inputs.get(id)!
  }

  #lookUp(name: string): string | undefined {
    return getOwn(this.user.env, name) as string | undefined
  }

  async #workspace(name: string): Promise<string | undefined> {
    if (name === 'userHome') return homeFolder(this.user.env)
    if (name === 'pathSeparator' || name === '/') return sep
    if (!/^workspace(?:Folder|FolderBasename|Root)$/.test(name)) return undefined
    const folder = this.entry.file.root ?? (await import('./discover.js')).projectFolders(this.user.cwd).at(-1)!
    return name === 'workspaceFolderBasename' ? basename(folder) : folder
  }
}
