// Sends the parts of a result where the flags ask: to stdout, within its limit, or to files.
import {CliError, findCliError, hasCode} from '../errors.js'
import {expandHome} from '../files/folders.js'
import type {JsonObject} from '../json/values.js'
import type {Block} from '../plugin-api.js'
import type {Context} from '../terminal/context.js'
import {base64Of, describeBlock} from './blocks.js'
import type {OutputFile} from './output-file.js'
import {NO_PLUGINS, printBlocks} from './render.js'
import type {SaveFolder} from './save.js'

export interface PrinterSettings {
  json?: boolean
  /** The most bytes to print. Without it, or with 0, there is no limit. */
  limit?: number
  output?: string
  raw?: boolean
  save?: string
  structured?: boolean
}

/** A result, as its kind of request shows it. */
export interface Printable {
  /** Its blocks, of which `--save` and `--output` take the binary ones. */
  blocks: Block[]
  /** Printed in place of the blocks. */
  chosen?: Block
  printBlock(block: Block): Promise<void>
  result: JsonObject
}

const STDOUT_PATHS = ['-', '/dev/stdout']

const isBinary = (block: Block): boolean => base64Of(block) !== undefined
const bytesOf = (block: Block): Buffer => Buffer.from(base64Of(block)!, 'base64')

export class Printer {
  #file?: OutputFile
  #folder?: SaveFolder

  constructor(
    private readonly context: Context,
    readonly settings: PrinterSettings,
  ) {}

  /** The error to report in place of this one, whose text may be a server's and of any length. */
  async fitError(thrown: unknown): Promise<unknown> {
    const {json = false, limit} = this.settings
    const error = findCliError(thrown)
    return limit && error ? (await import('./fit.js')).errorWithin(this.context, error, limit, json) : thrown
  }

  json(value: JsonObject): Promise<void> {
    return this.#within(() => this.context.stdout.json(value), value.isError === true ? {isError: true} : {})
  }

  /** Call it before the request goes out, so that a place which cannot be written does not cost a result. */
  async prepare(): Promise<void> {
    const {context} = this
    const {output, save} = this.settings
    if (save !== undefined)
      this.#folder = new (await import('./save.js')).SaveFolder(expandHome(save, context), context.cwd)
    if (output !== undefined && !STDOUT_PATHS.includes(output))
      this.#file = new (await import('./output-file.js')).OutputFile(expandHome(output, context), context.cwd)
  }

  async print(printable: Printable): Promise<void> {
    const {stdout} = this.context
    const {json, output} = this.settings
    const {blocks, chosen, result} = printable
    const shown = chosen ? [chosen] : blocks
    // A failed call leaves the file of --output as it was.
    if (json && output !== undefined && result.isError === true) return this.json(result)

    const writing = output === undefined ? this.#saveAll(blocks) : this.#writeOutput(shown)
    const paths = await writing.catch((error: unknown) => this.#rescue(error, result))
    if (json || chosen) this.#announce(paths)
    if (json) return this.json(result)
    if (output === undefined || paths.size > 0)
      return this.#within(async () => {
        for (const block of shown)
          await (paths.has(block) ? stdout.line(paths.get(block)!) : printable.printBlock(block))
      })
    // --output has taken all the text, or it names stdout.
    if (!this.#file) await this.#within(() => this.#printContent(shown))
  }

  /** For a result that will not be printed: `--save` still gets its binary blocks. */
  async saveOnly({blocks, result}: Pick<Printable, 'blocks' | 'result'>): Promise<void> {
    this.#announce(await this.#saveAll(blocks).catch((error: unknown) => this.#rescue(error, result)))
  }

  #announce(paths: Map<Block, string>): void {
    const lines = [...paths.values()].map((path) => `Saved ${path}`)
    if (lines.length > 0) this.context.stderr.line(lines.join('\n'))
  }

  /** For `--output`: the binary block, or else the text exactly as the server gave it. */
  async #printContent(blocks: Block[]): Promise<void> {
    const {context} = this
    const {stdout} = context
    const binary = blocks.find(isBinary)
    if (binary) return stdout.isTerminal ? stdout.line(describeBlock(binary)) : stdout.bytes(bytesOf(binary))
    for (const block of blocks) {
      const isRaw = this.settings.raw || (block === blocks.at(-1) && block.type !== 'structuredContent')
      await printBlocks(context, [block], {isRaw, plugins: NO_PLUGINS})
    }
  }

  /** The request has been made, so a result that its files could not take is kept elsewhere. */
  async #rescue(error: unknown, result: JsonObject): Promise<never> {
    if (!hasCode(error, 'WRITE_FAILED')) throw error
    const {env, stdout} = this.context
    const {keepResult} = await import('./kept-results.js')
    const path = await keepResult(env, await stdout.capture(() => stdout.json(result)), 'json')
    const details = `The server has done its part${path ? `, and the whole result is in ${path}` : '.'}`
    throw (error as CliError).with({details})
  }

  async #saveAll(blocks: Block[]): Promise<Map<Block, string>> {
    const paths = new Map<Block, string>()
    if (!this.#folder) return paths
    for (const block of blocks.filter(isBinary)) {
      this.context.signal.throwIfAborted()
      paths.set(block, await this.#folder.save(block, bytesOf(block)))
    }
    return paths
  }

  async #within(print: () => Promise<void>, jsonMembers?: JsonObject): Promise<void> {
    const {limit} = this.settings
    return limit ? (await import('./fit.js')).printWithin(this.context, print, {jsonMembers, limit}) : print()
  }

  /** Resolves to the path of the binary block, if one went to the file. */
  async #writeOutput(blocks: Block[]): Promise<Map<Block, string>> {
    const file = this.#file
    const binaries = blocks.filter(isBinary)
    if (binaries.length > 1) {
      const message = `The result has ${binaries.length} binary blocks, and --output writes only one.`
      throw new CliError('WRITE_FAILED', message, 'Use --save DIR in its place, which writes each to a file.')
    }
    if (!file) return new Map()
    await file.write(await this.context.stdout.capture(() => this.#printContent(blocks)))
    return new Map(binaries.map((block) => [block, file.path]))
  }
}
