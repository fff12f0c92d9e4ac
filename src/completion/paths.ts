// Completes paths, and expands what a shell would have expanded by the time that the command runs.
import {readdirSync} from 'node:fs'
import {join, resolve, sep} from 'node:path'

import {expandHome} from '../files/folders.js'
import {isFolder} from '../files/stats.js'
import type {Context} from '../terminal/context.js'
import type {Candidate} from './candidate.js'

type Place = Pick<Context, 'cwd' | 'env'>

/** Expands a leading `~`, `$NAME` or `${NAME}`. */
export function expandWord(word: string, place: Place): string {
  return expandHome(word, place).replace(
    /^\$(?:(\w+)|\{(\w+)\})/,
    (whole, bare?: string, braced?: string) => place.env[bare ?? braced!] ?? whole,
  )
}

/** All that is in the folder that `typed` points into. */
export function pathCandidates(typed: string, place: Place, kind: 'any' | 'folders' = 'any'): Candidate[] {
  const head = typed.slice(0, Math.max(typed.lastIndexOf('/'), typed.lastIndexOf(sep)) + 1)
  const folder = resolve(place.cwd, expandWord(head, place))
  const showsHidden = typed.startsWith('.', head.length)
  return readdirSync(folder, {withFileTypes: true})
    .filter(({name}) => showsHidden || !name.startsWith('.'))
    .map((entry) => {
      const isPartial = entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(folder, entry.name)))
      return {isPartial, word: `${head}${entry.name}${isPartial ? '/' : ''}`}
    })
    .filter(({isPartial}) => isPartial || kind === 'any')
}
