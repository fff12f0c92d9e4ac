// Completes paths, and expands what a shell would have expanded by the time that the command runs.
import {readdirSync} from 'node:fs'
import {join, resolve, sep} from 'node:path'

import type {Invocation} from '../environment.js'
import {expandHome} from '../files/folders.js'
import {isFolder} from '../files/stats.js'
import type {Candidate} from './candidate.js'

/** Expands a leading `~`, `$NAME` or `${NAME}`. */
export function expandWord(word: string, invocation: Invocation): string {
  return expandHome(word, invocation).replace(
    /^\$(?:(\w+)|\{(\w+)\})/,
    (whole, bare?: string, braced?: string) => invocation.env[bare ?? braced!] ?? whole,
  )
}

/** All that is in the folder that `typed` points into. */
export function pathCandidates(typed: string, invocation: Invocation, kind: 'any' | 'folders' = 'any'): Candidate[] {
  const head = typed.slice(0, Math.max(typed.lastIndexOf('/'), typed.lastIndexOf(sep)) + 1)
  const folder = resolve(invocation.cwd, expandWord(head, invocation))
  const showsHidden = typed.startsWith('.', head.length)
  return readdirSync(folder, {withFileTypes: true})
    .filter(({name}) => showsHidden || !name.startsWith('.'))
    .map((entry) => {
      const isPartial = entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(folder, entry.name)))
      return {isPartial, word: `${head}${entry.name}${isPartial ? '/' : ''}`}
    })
    .filter(({isPartial}) => isPartial || kind === 'any')
}
