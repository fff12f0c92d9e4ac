// JSON Pointers (RFC 6901), and the dotted paths that pairs use.

/** A key as one step of a pointer, with its leading slash. */
export function pointerStep(key: string): string {
  return `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`
}

/** The keys that a pointer names, unescaped. */
export function pointerSteps(pointer: string): string[] {
  const steps = pointer.split('/').slice(1)
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
}

/** A JSON Pointer, and any further steps, in the form that pairs use: `edits.0.oldText`. */
export function dottedPath(pointer: string, ...further: string[]): string {
  return [...pointerSteps(pointer), ...further].join('.')
}
