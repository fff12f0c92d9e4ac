// What a recording calls its server.

import type {Server} from '../servers/server.js'
import {findSecrets} from '../text/secret-shapes.js'
import {MASK, type Secrets} from '../text/secrets.js'
import {joinWords} from '../text/words.js'

/** A configured name, or else the URL or the command line, with no credential and no variable in it. */
export function serverLabel({entry: {args = [], command = '', url}, isKnown, name}: Server, secrets: Secrets): string {
  if (isKnown) return name
  const words = url === undefined ? [command, ...args] : [url]
  const masked = words.map((word, index) => secrets.mask(maskShapes(bareUrls(word), words[index - 1])))
  return masked.length > 1 ? joinWords(masked) : masked[0]!
}

/** A URL's user, password and query go whole, since a short credential is known by nothing but its place. */
function bareUrls(word: string): string {
  return word.replace(/:\/\/(?:[^/?#]*@)?([^?#\s]*)\S*/g, '://$1')
}

function maskShapes(word: string, previous?: string): string {
  return findSecrets(word, previous).reduceRight(
    (text, {end, start}) => text.slice(0, start) + MASK + text.slice(end),
    word,
  )
}
