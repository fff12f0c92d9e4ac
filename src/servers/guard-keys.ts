// Spots a guard that is written under a key that mcpcli does not read. Ignoring it would leave the server unguarded.
import {distance} from 'fastest-levenshtein'

import type {JsonObject} from '../json/values.js'
import {foldName} from '../text/suggest.js'

/** For each guard, its spellings here and in other programs. A key near one of those is taken for it. */
const SPELLINGS = {
  includeTools: ['includetools', 'enabledtools', 'allowedtools'],
  excludeTools: [
    'excludetools',
    'disabledtools',
    'disallowedtools',
    'deniedtools',
    'denytools',
    'blockedtools',
    'hiddentools',
    'ignoredtools',
  ],
  disabled: ['disabled'],
  enabled: ['enabled'],
  readOnly: ['readonly', 'isreadonly', 'readonlymode', 'readonlyhint'],
}

/** Words that are too short or too common to have near misses. */
const WORDS = {
  includeTools: /^(?:(?:only)?tools|toolfilter|include|allow(?:ed)?|(?:tools?)?(?:allow|white)list)$/,
  excludeTools: /^(?:deny|denied|exclude|(?:tools?)?(?:deny|block|black)list)$/,
  disabled: /^(?:isdisabled|isenabled)$/,
  enabled: /^isactive$/,
}

/** The right spelling of the guard that an unknown key of an entry was meant to be. */
export function guardMeantBy(key: string): string | undefined {
  const folded = foldName(key).replace(/\s/g, '')
  const word = Object.entries(WORDS).find(([, pattern]) => pattern.test(folded))
  if (word) return word[0]
  const near = Object.entries(SPELLINGS).flatMap(([guard, spellings]) =>
    spellings.map((spelling) => ({edits: distance(folded, spelling), guard, most: spelling.length < 8 ? 1 : 2})),
  )
  return near.filter(({edits, most}) => edits <= most).sort((a, b) => a.edits - b.edits)[0]?.guard
}

export function isLockKey(key: string): boolean {
  return /^(?:is)?lock(?:e?d)?$/.test(foldName(key))
}

/** What is wrong with a guard at the top of a config, if anything is. */
export function findMisspeltLock(document: JsonObject): string | undefined {
  for (const key of Object.keys(document)) {
    if (key !== 'locked' && isLockKey(key)) return `has "${key}", which is spelt "locked"`
    if (foldName(key) === 'readonly') return `has "${key}" at its top, and "readOnly" belongs in a server’s entry`
  }
  return undefined
}
