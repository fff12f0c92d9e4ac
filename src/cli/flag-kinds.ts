// What flags and arguments of any command are made from.
import * as Flags from '@oclif/core/flags'

import {parseSeconds} from '../text/duration.js'

/** Without this, oclif lets a repeatable flag swallow the words after it. */
export const REPEATABLE = {multiple: true, multipleNonGreedy: true} as const

/** Without this, oclif takes piped stdin for a missing argument. */
export const NOT_FROM_STDIN = {ignoreStdin: true} as const

export const seconds = Flags.custom<number>({
  helpValue: 'TIME',
  parse: (text) => {
    const value = parseSeconds(text)
    return value === undefined
      ? Promise.reject(new Error(`Expected a number of seconds, or a time such as 90s, 5m or 2h, not "${text}".`))
      : Promise.resolve(value)
  },
})
