// Expands the variables in an entry's text, by the syntax of its source.
import {basename, resolve, sep} from 'node:path'

import {messageOf} from '../errors.js'
import {expandHome, homeFolder} from '../files/folders.js'
import {readTextSync} from '../files/read.js'
import {getOwn} from '../json/values.js'
import type {Context} from '../terminal/context.js'
import type {Syntax} from './dialect.js'
import {entryError} from './entry.js'
import type {Listing} from './source.js'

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
    private readonly context: Context,
    private readonly listing: Listing,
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
    return resolve(this.listing.source.root ?? this.context.cwd, expandHome(expanded, this.context))
  }

  valueOf(name: string): string {
    const {env, stderr} = this.context
    const value = this.#lookUp(name)
    if (value === undefined)
      throw entryError(this.listing, `needs the variable ${name}, which is not set`, `Set it: export ${name}=…`)
    stderr.secrets.addServer({env: {[name]: value}}, env)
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
    if (!isSent && (!isEditors || this.listing.source.dialect.variables.length === 0)) return undefined
    const fault = `has the placeholder \${${inner}}, which cannot be filled in a file of ${this.listing.source.dialect.name}`
    throw entryError(this.listing, fault, 'Write the value there, or a variable in that file’s own syntax.')
  }

  #file(path: string): string {
    try {
      const value = readTextSync(this.path(path)).trim()
      this.context.stderr.secrets.add(value)
      return value
    } catch (error) {
      throw entryError(this.listing, `needs the file ${path}`, messageOf(error))
    }
  }

  #has(syntax: Syntax): boolean {
    return this.listing.source.dialect.variables.includes(syntax)
  }

  async #input(id: string): Promise<string> {
    const {askForInput} = await import('./inputs.js')
    if (!this.#inputs.has(id)) this.#inputs.set(id, await askForInput(this.context, this.listing, id, this.mayAsk))
    return this.#inputs.get(id)!
  }

  #lookUp(name: string): string | undefined {
    return getOwn(this.context.env, name) as string | undefined
  }

  async #workspace(name: string): Promise<string | undefined> {
    if (name === 'userHome') return homeFolder(this.context.env)
    if (name === 'pathSeparator' || name === '/') return sep
    if (!/^workspace(?:Folder|FolderBasename|Root)$/.test(name)) return undefined
    const folder = this.listing.source.root ?? (await import('./search.js')).projectFolders(this.context.cwd).at(-1)!
    return name === 'workspaceFolderBasename' ? basename(folder) : folder
  }
}
