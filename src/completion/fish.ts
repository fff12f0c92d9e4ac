// Tab in fish. It quotes what it inserts, and leaves out the space after `=` and `/` by itself.
import {oneLine} from '../terminal/escape.js'
import type {Shell} from './shells.js'

const SCRIPT = `function __mcpcli_complete
    set -l tokenize -o
    # fish 4 has renamed the option.
    string match -qv '3.*' -- $version; and set tokenize --tokens-expanded
    set -l before (commandline $tokenize -pc)
    set -l all (commandline $tokenize -p)
    set -l typed (commandline -tc | string unescape)
    set -l skipped (math (count $before) + 1)
    set -l token (commandline -t)
    test -n "$token"; and set skipped (math $skipped + 1)
    command mcpcli tabcomplete fish (count $before) $before[2..] "$typed" $all[$skipped..] 2>/dev/null </dev/null
end
complete -c mcpcli -e
complete -c mcpcli -f -k -a '(__mcpcli_complete)'
`

export const fish: Shell = {
  script: SCRIPT,
  setUp: {file: '~/.config/fish/config.fish', line: 'mcpcli autocomplete fish | source'},

  /** The first `count` words reach up to the cursor. */
  async answer([count, ...all], complete) {
    const words = all.slice(0, Number(count))
    const candidates = await complete(words, {after: all.slice(words.length), isLoose: true})
    return candidates.map(({description, word}) => (description ? `${word}\t${oneLine(description)}` : word))
  },
}
