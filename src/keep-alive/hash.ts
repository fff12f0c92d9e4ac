/** Two 32-bit multiplicative hashes, for a file's name. Unlike json/hash.ts, it loads nothing to slow a kept call. */
export function shortHash(text: string): string {
  let [high, low] = [0x811c9dc5, 0x9e3779b9]
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index)
    high = Math.imul(high ^ code, 0x01000193)
    low = Math.imul(low ^ code ^ (high >>> 15), 0x5bd1e995)
  }
  return `${(high >>> 0).toString(36)}-${(low >>> 0).toString(36)}`
}
