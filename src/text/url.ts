/** It goes by the start alone, so the URL may be malformed, or hold a placeholder. */
export function hasHttpScheme(url: string): boolean {
  return /^https?:/i.test(url)
}
