// Walks JSON text without building its values, for what JSON.parse does not tell.

/** A string, a number or a punctuation mark, from `start` up to `end`. */
export interface Token {
  end: number
  start: number
}

/** Passes over white space, colons, `true`, `false` and `null`. */
export function* tokensOf(text: string): Generator<Token> {
  const next = /["[\]{},]|-?\d[\d.eE+-]*/g
  for (let match; (match = next.exec(text));) {
    if (match[0] === '"') next.lastIndex = endOfString(text, match.index)
    yield {end: next.lastIndex, start: match.index}
  }
}

/** Where the object that opens the text is closed, if it is. */
export function endOfObject(text: string): number | undefined {
  let depth = 0
  for (const {end, start} of tokensOf(text)) {
    if (text[start] === '{') depth++
    else if (text[start] === '}' && --depth === 0) return end
  }
  return undefined
}

// A regular expression would overflow its stack on a long string.
function endOfString(text: string, opening: number): number {
  for (let quote = opening; (quote = text.indexOf('"', quote + 1)) !== -1;) {
    let backslashes = 0
    while (text[quote - backslashes - 1] === '\\') backslashes++
    if (backslashes % 2 === 0) return quote + 1
  }
  return text.length
}
