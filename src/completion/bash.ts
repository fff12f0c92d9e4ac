// Tab in bash. Bash splits words at `=` and `:` and quotes nothing that it inserts, so both jobs are done here.
import type {Shell} from './shells.js'

const SCRIPT = `_mcpcli() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("$line")
  done < <(command mcpcli tabcomplete bash "\${COMP_LINE:0:COMP_POINT}" "\${COMP_LINE:COMP_POINT}" "$2" "$COMP_TYPE" 2>/dev/null </dev/null)
}
complete -o nospace -o nosort -F _mcpcli mcpcli 2>/dev/null || complete -o nospace -F _mcpcli mcpcli
`

// The value of COMP_TYPE when the candidates are shown, and not inserted.
const ONLY_LISTING = '63'
// An expansion other than a variable that leads a path, such as `$(`: what is added to it would be run.
const LIVE_EXPANSION = /^(?:`|\$(?!(?:\w+|\{\w+\})\/))/

type Quote = '' | '"' | "'"

interface SplitLine {
  endsInBackslash: boolean
  isInExpansion: boolean
  /** The quote that is still open at the end. */
  quote: Quote
  /** The last is empty when the line ends in a space. */
  words: string[]
}

/** Unlike a library's splitter, it takes a line that is cut anywhere, and tells in what state it ends. */
export function splitUnfinished(text: string): SplitLine {
  const line: SplitLine = {endsInBackslash: false, isInExpansion: false, quote: '', words: []}
  let word: string | undefined
  for (let index = 0; index < text.length; index++) {
    const character = text[index]!
    let piece = character
    if (line.quote === '' && ' \t\n'.includes(character)) {
      if (word !== undefined) line.words.push(word)
      word = undefined
      line.isInExpansion = false
      continue
    }
    if (character === line.quote || (line.quote === '' && `"'`.includes(character))) {
      line.quote = line.quote ? '' : (character as Quote)
      piece = ''
    } else if (line.quote !== "'" && character === '\\') {
      const next = text[++index]
      line.endsInBackslash = next === undefined
      if (next === '\n') continue
      piece = next === undefined ? '' : line.quote === '' || '"$\\`'.includes(next) ? next : `\\${next}`
    } else if (line.quote !== "'" && '$`'.includes(character))
      line.isInExpansion ||= LIVE_EXPANSION.test(text.slice(index))
    word = (word ?? '') + piece
  }
  line.words.push(word ?? '')
  return line
}

/** Text that bash reads back as it is, when it is put after that open quote. */
export function quoteWithin(quote: Quote, text: string): string {
  if (quote === "'") return text.replace(/['\\]/g, "'\\$&'")
  if (quote === '"') return text.replace(/["$\\`]/g, '\\$&').replaceAll('!', '"\\!"')
  return text.replace(/[^\w%+,./:=@\x80-\uffff-]|\s/g, '\\$&')
}

export const bash: Shell = {
  script: SCRIPT,
  setUp: {file: '~/.bashrc', line: 'eval "$(mcpcli autocomplete bash)"'},

  /** `replaced` is the end of the line that bash will take away to insert the answer. */
  async answer([left = '', right = '', replaced = '', type], complete) {
    const {endsInBackslash, isInExpansion, quote, words} = splitUnfinished(left)
    if (isInExpansion || words.length < 2) return []
    const typed = words.at(-1)!
    const rest = splitUnfinished(`${quote}x${right}`).words.slice(1)
    const candidates = await complete(words.slice(1), {after: rest.filter((word) => word !== '')})

    const shownFrom = typed.search(/[^/=]*$/)
    if (type === ONLY_LISTING && candidates.length > 1)
      return candidates.map(({word}) => quoteWithin('', word.slice(shownFrom)))
    const kept = endsInBackslash ? replaced.slice(0, -1) : replaced
    return candidates.map(({isPartial, word}) => {
      // Bash closes an open quote itself, unless the answer ends in one; a space would land inside.
      const text = kept + quoteWithin(quote, word.slice(typed.length)) + (quote || (isPartial ? '' : ' '))
      // It also takes a leading quote for the one that is open already.
      return quote && text.startsWith(quote) ? quote + text : text
    })
  },
}
