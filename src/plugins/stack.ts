/** Where a plugin's code failed, for -v. Our own error for a module that does not load has that as its cause. */
export function stackOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined
  return error.name === 'CliError' ? stackOf(error.cause) : error.stack
}
