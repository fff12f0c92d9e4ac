// --save: writes binary blocks to new files inside one folder.
import {accessSync, constants, mkdirSync, rmSync, writeFileSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {unescape} from 'node:querystring'

import mime from 'mime/lite'

import {CliError, hasCode, systemReason} from '../errors.js'
import type {Block} from '../plugin-api.js'
import {asObject, asString} from '../json/values.js'
import {base64Of, mimeTypeOf} from './blocks.js'

const LONGEST_STEM = 60
// Where the registered extension is not the usual one, or the usual type is not registered.
const EXTENSIONS = new Map(
  Object.entries({'audio/flac': 'flac', 'audio/mpeg': 'mp3', 'audio/ogg': 'ogg', 'image/jpg': 'jpg'}),
)

export class SaveFolder {
  readonly #absolute: string

  /** Made before the call, so that a bad folder does not cost a result. */
  constructor(
    private readonly folder: string,
    cwd: string,
  ) {
    this.#absolute = resolve(cwd, folder)
    try {
      mkdirSync(this.#absolute, {recursive: true})
      accessSync(this.#absolute, constants.W_OK)
    } catch (cause) {
      throw this.#failure(cause, 'Give --save a folder that you can write to.')
    }
  }

  /** The new file's path, or undefined for a block that is not binary. */
  save(block: Block): string | undefined {
    const base64 = base64Of(block)
    if (base64 === undefined) return undefined
    const bytes = Buffer.from(base64, 'base64')
    const {extension, stem} = nameFor(block)
    for (let copy = 1; ; copy++) {
      const name = `${stem}${copy > 1 ? `-${copy}` : ''}.${extension}`
      try {
        // Creating exclusively follows no link and overwrites nothing, also beside another mcpcli.
        writeFileSync(join(this.#absolute, name), bytes, {flag: 'wx'})
        return join(this.folder, name)
      } catch (cause) {
        if (hasCode(cause, 'EEXIST')) continue
        if (hasCode(cause, 'ENOSPC', 'EFBIG', 'EDQUOT')) rmSync(join(this.#absolute, name), {force: true})
        throw this.#failure(cause, 'The server has done its part. Free some space, or choose another folder.')
      }
    }
  }

  #failure(cause: unknown, hint: string): CliError {
    return new CliError('WRITE_FAILED', `Cannot save in ${this.folder}: ${systemReason(cause)}.`, hint, {cause})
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
  if (type === 'application/octet-stream') return own ?? 'bin'
  const usual = EXTENSIONS.get(type) ?? mime.getExtension(type) ?? mime.getExtension(type.replace('/x-', '/'))
  if (own !== undefined && (usual === null || mime.getType(own) === type)) return own
  return usual ?? 'bin'
}

/** Only letters, digits, `_` and `-` are kept, so the name is never a path, an option or hidden. */
function safeStem(name: string): string {
  const plain = name.replace(/[^\p{L}\p{N}_-]+/gu, '_').replace(/^[_-]+/, '')
  return plain.slice(0, LONGEST_STEM).toWellFormed()
}
