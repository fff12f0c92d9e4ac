// Tab in fish. It quotes what it inserts, and leaves out the space after `=` and `/` by itself.
import {oneLine} from '../text/escape.js'
import type {Shell} from './shells.js'

const SCRIPT = `function __mcpcli_complete
    set -l before (commandline -opc)
    set -l typed (commandline -tc | string unescape)
    set -l after
    test "$before" = "$__mcpcli_before"; and set after $__mcpcli_after
    command mcpcli tabcomplete fish (count $before) $before[2..] "$typed" $after 2>/dev/null </dev/null
end
complete -c mcpcli -e
complete -c mcpcli -f -k -a '(__mcpcli_complete)'

# fish hides the words after the cursor from a completion, and --server may be among them.
function __mcpcli_tab
    set -g __mcpcli_before (commandline -opc)
    set -l all (commandline -op)
    set -l first (math (count $__mcpcli_before) + 1)
    commandline -t | string length -q; and set first (math $first + 1)
    set -g __mcpcli_after $all[$first..]
    commandline -f complete
end
bind --user \\t >/dev/null 2>&1; or bind \\t __mcpcli_tab
bind --user -M insert \\t >/dev/null 2>&1; or bind -M insert \\t __mcpcli_tab
`

export const fish: Shell = {
  script: SCRIPT,
  setUp: {file: '~/.config/fish/config.fish', line: 'mcpcli autocomplete fish | source'},

  /** The first `count` words reach up to the cursor. */
  async answer([count, ...all], complete) {
    const words = all.slice(0, Number(count))
    const candidates = await complete(words, {after: all.slice(words.length), isLoose: true})
    // fish inserts a leading tilde unquoted, and would expand it.
    const isSafe = (word: string): boolean => !word.startsWith('~') || words.at(-1)!.startsWith('~')
    return candidates
      .filter(({word}) => isSafe(word))
      .map(({description, word}) => (description ? `${word}\t${oneLine(description)}` : word))
  },
}
