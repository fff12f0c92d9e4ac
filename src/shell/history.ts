// The shell's history: one line each in a private file, shared by all shells.
import {existsSync} from 'node:fs'
import {join} from 'node:path'

import {messageOf} from '../errors.js'
import {stateFolder} from '../files/folders.js'
import {readTextSync} from '../files/read.js'
import {updateFile} from '../files/store.js'
import type {Context} from '../terminal/context.js'
import type {Secrets} from '../text/secrets.js'
import {splitWords} from '../text/words.js'

const MOST_LINES = 1000

const linesOf = (text: string): string[] => text.split(/\r?\n/).filter(Boolean)

export class History {
  /** Newest first. The line editor adds to it. */
  readonly lines: string[] = []
  #hasFailed = false
  readonly #path: string

  constructor(private readonly context: Context) {
    this.#path = join(stateFolder(context.env), 'history')
    try {
      if (existsSync(this.#path)) this.lines = linesOf(readTextSync(this.#path)).reverse()
    } catch (error) {
      this.#giveUp(error)
    }
  }

  /** As in bash, a line that starts with a space is not saved. Nor is one with a secret: masked, it would run wrong. */
  async save(line: string): Promise<void> {
    const {secrets, signal} = this.context
    if (this.#hasFailed || !/^\S/.test(line) || holdsSecret(line, secrets)) return
    const append = (text: string): string =>
      `${[...linesOf(text).filter((old) => old !== line), line].slice(-MOST_LINES).join('\n')}\n`
    await updateFile(this.#path, append, {signal}).catch((error: unknown) => this.#giveUp(error))
  }

  #giveUp(error: unknown): void {
    this.#hasFailed = true
    this.context.stderr.warn(`The history is not kept. ${messageOf(error)}`)
  }
}

/** A known secret that holds a space or a quote may be in no one word. */
function holdsSecret(line: string, secrets: Secrets): boolean {
  return secrets.mask(line) !== line || secrets.areIn(wordsIn(line))
}

/** A line whose quotes are not closed may hold a secret all the same. */
function wordsIn(line: string): string[] {
  try {
    return splitWords(line)
  } catch {
    return line.split(/[\s'"]+/)
  }
}
