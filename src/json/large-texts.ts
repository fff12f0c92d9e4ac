// Work on a very large JSON text blocks the process for seconds. One that serves others can tell them so beforehand.

const LARGE_LENGTH = 2 * 1024 * 1024

const listeners = new Set<(length: number) => void>()

/** The listener is called before each large text is parsed. Returns the function that removes it. */
export function onLargeText(listener: (length: number) => void): () => void {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

export function announceIfLarge({length}: string | Uint8Array): void {
  if (length >= LARGE_LENGTH) for (const listener of listeners) listener(length)
}
