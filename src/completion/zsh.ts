// Tab in zsh. `compadd` quotes what it inserts, and shows a description as it is.
import {oneLine} from '../text/escape.js'
import type {Shell} from './shells.js'

const SCRIPT = `#compdef mcpcli
_mcpcli() {
  local line typed=$PREFIX
  local -a fields whole whole_shown partial partial_shown
  [[ -n $compstate[quote] ]] && typed=$compstate[quote]$PREFIX$compstate[quote]
  command mcpcli tabcomplete zsh $((CURRENT - 1)) "\${(@Q)words[2,CURRENT-1]}" "\${(Q)typed}" "\${(@Q)words[CURRENT+1,-1]}" 2>/dev/null </dev/null |
    while IFS= read -r line; do
      fields=("\${(@ps:\\t:)line}")
      if [[ $fields[1] == partial ]]; then
        partial+=("$fields[2]") partial_shown+=("$fields[3]")
      else
        whole+=("$fields[2]") whole_shown+=("$fields[3]")
      fi
    done
  compset -P '*[/=]'
  local -a options
  local -i found=$compstate[nmatches]
  _description -V values options value
  [[ "$whole_shown$partial_shown" == *'  -- '* ]] && options+=(-l)
  compadd "$options[@]" -d whole_shown -a whole
  compadd "$options[@]" -S '' -d partial_shown -a partial
  (( compstate[nmatches] > found ))
}
if [[ $funcstack[1] == _mcpcli ]]; then
  _mcpcli "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _mcpcli mcpcli
fi
`

const WIDEST_PADDED_NAME = 40

export const zsh: Shell = {
  script: SCRIPT,
  setUp: {file: '~/.zshrc', line: 'source <(mcpcli autocomplete zsh)'},

  /** The first `count` words reach up to the cursor. What is typed up to the last `/` or `=` stays as it is. */
  async answer([count, ...all], complete) {
    const words = all.slice(0, Number(count))
    const head = words.at(-1)!.replace(/[^/=]*$/, '')
    const candidates = (await complete(words, {after: all.slice(words.length), isLoose: true}))
      .filter(({word}) => word.startsWith(head))
      .map((candidate) => ({...candidate, word: candidate.word.slice(head.length)}))
    const width = candidates.reduce((widest, {word}) => Math.max(widest, word.length), 0)
    return candidates.map(({description, isPartial, word}) => {
      const shown = description
        ? `${word.padEnd(Math.min(width, WIDEST_PADDED_NAME))}  -- ${oneLine(description)}`
        : word
      return [isPartial ? 'partial' : 'whole', word, shown].join('\t')
    })
  },
}
