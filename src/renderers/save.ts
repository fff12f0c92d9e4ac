// --save: writes binary blocks to new files inside one folder.
import {accessSync, constants} from 'node:fs'
import {readdir, rm, writeFile} from 'node:fs/promises'
import {join, resolve} from 'node:path'
import {unescape} from 'node:querystring'

import mime from 'mime/lite'

import {CliError, hasCode, systemReason} from '../errors.js'
import {isNullDevice} from '../files/devices.js'
import {makeFolders} from '../files/make-folders.js'
import {asObject, asString} from '../json/values.js'
import type {Block} from '../plugin-api.js'
import {mimeTypeOf} from './blocks.js'

const LONGEST_STEM = 60
// Where the registered extension is not the usual one, or the usual type is not registered.
const EXTENSIONS = new Map(
  Object.entries({'audio/flac': 'flac', 'audio/mpeg': 'mp3', 'audio/ogg': 'ogg', 'image/jpg': 'jpg'}),
)

export class SaveFolder {
  readonly #absolute: string
  /** By a file's first-choice name, the number of its latest copy. */
  readonly #copies = new Map<string, number>()
  /** The folder's files, read when a name first turns out to be taken. */
  #taken?: Set<string>

  /** Made before the call, so that a bad folder does not cost a result. */
  constructor(
    private readonly folder: string,
    cwd: string,
  ) {
    this.#absolute = resolve(cwd, folder)
    try {
      if (isNullDevice(folder)) throw new Error('it is not a folder')
      makeFolders(this.#absolute, 0o777)
      accessSync(this.#absolute, constants.W_OK)
    } catch (cause) {
      throw this.#failure(cause, 'Give --save a folder that you can write to.')
    }
  }

  /** Resolves to the new file's path. */
  async save(block: Block, bytes: Buffer): Promise<string> {
    const {extension, stem} = nameFor(block)
    for (;;) {
      const name = this.#nextName(stem, extension)
      try {
        // Creating exclusively follows no link and overwrites nothing, also beside another mcpcli.
        await writeFile(join(this.#absolute, name), bytes, {flag: 'wx'})
        return join(this.folder, name)
      } catch (cause) {
        if (hasCode(cause, 'ENOSPC', 'EFBIG', 'EDQUOT')) await rm(join(this.#absolute, name), {force: true})
        if (!hasCode(cause, 'EEXIST')) throw this.#failure(cause, 'Free some space, or choose another folder.')
        this.#taken ??= new Set(await readdir(this.#absolute).catch(() => []))
      }
    }
  }

  #failure(cause: unknown, hint: string): CliError {
    return new CliError('WRITE_FAILED', `Cannot save in ${this.folder}: ${systemReason(cause)}.`, hint, {cause})
  }

  #nextName(stem: string, extension: string): string {
    const first = `${stem}.${extension}`
    for (let copy = (this.#copies.get(first) ?? 0) + 1; ; copy++) {
      const name = copy === 1 ? first : `${stem}-${copy}.${extension}`
      if (this.#taken?.has(name)) continue
      this.#copies.set(first, copy)
      return name
    }
  }
}

function nameFor(block: Block): {extension: string; stem: string} {
  const [path = ''] = (asString(asObject(block.resource).uri) ?? '').split(/[?#]/, 1)
  const fileName = unescape(path.split(/[/\\:]/).at(-1)!)
  const [, name = '', ownExtension] = /^(.*?)(?:\.([a-z\d]{1,8}))?$/is.exec(fileName) ?? []
  return {extension: extensionFor(mimeTypeOf(block) ?? '', ownExtension), stem: safeStem(name) || block.type}
}

/** The URI's own extension is kept unless the type says otherwise. */
function extensionFor(type: string, own: string | undefined): string {
  if (type === '' || type === 'application/octet-stream') return own ?? 'bin'
  const usual = EXTENSIONS.get(type) ?? mime.getExtension(type) ?? mime.getExtension(type.replace('/x-', '/'))
  if (own !== undefined && (usual === null || mime.getType(own) === type)) return own
  return usual ?? 'bin'
}

/** Only letters, digits, `_` and `-` are kept, so the name is never a path, an option or hidden. */
function safeStem(name: string): string {
  const plain = name.replace(/[^\p{L}\p{N}_-]+/gu, '_').replace(/^[_-]+/, '')
  return plain.slice(0, LONGEST_STEM).toWellFormed()
}
