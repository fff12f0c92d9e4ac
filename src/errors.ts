// The one error type. Codes are stable; messages are not.
import type {TransportErrorFacts} from './plugin-api.js'

/** Every error code, with the exit status that it leads to. */
export const EXIT_STATUS = {
  USAGE: 2,
  BAD_INPUT: 2,
  CONFIG: 1,
  UNKNOWN_SERVER: 1,
  UNTRUSTED: 1,
  LOCKED: 1,
  UNKNOWN_TRANSPORT: 1,
  PLUGIN: 1,
  START_FAILED: 1,
  SERVER_EXITED: 1,
  CONNECTION_FAILED: 1,
  CONNECTION_LOST: 1,
  HTTP_STATUS: 1,
  SESSION_EXPIRED: 1,
  AUTH_REQUIRED: 1,
  AUTH_FAILED: 1,
  PROTOCOL: 1,
  RPC_ERROR: 1,
  TIMEOUT: 1,
  LIMIT: 1,
  UNKNOWN_TOOL: 1,
  UNKNOWN_PROMPT: 1,
  UNKNOWN_SKILL: 1,
  UNKNOWN_TASK: 1,
  MISSING_ARGUMENT: 1,
  MISSPELT_ARGUMENT: 1,
  INVALID_ARGUMENT: 1,
  TOOL_ERROR: 1,
  NO_STRUCTURED_CONTENT: 1,
  UNANSWERED: 1,
  NOT_SENT: 1,
  WRITE_FAILED: 1,
  INTERNAL: 1,
  OUTPUT_CLOSED: 0,
  HUNG_UP: 129,
  INTERRUPTED: 130,
  TERMINATED: 143,
} as const

export type ErrorCode = keyof typeof EXIT_STATUS

/** What a server says when it turns a request down for want of a token, or of scope. */
export interface Challenge {
  /** The token is good, and does not allow this. */
  needsScope: boolean
  resourceMetadataUrl?: URL
  scope?: string
}

export interface ErrorFacts extends Omit<TransportErrorFacts, 'hint'> {
  /** With AUTH_REQUIRED: what a login would have to satisfy. */
  challenge?: Challenge
  /** A tool call went out, and what it did is not known. */
  mayHaveRun?: boolean
  rpcCode?: number
  /** The `data` of the server's JSON-RPC error. */
  rpcData?: unknown
}

export class CliError extends Error {
  override readonly name = 'CliError'

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
    readonly facts: ErrorFacts = {},
  ) {
    super(message, {cause: facts.cause})
  }

  with(facts: ErrorFacts): CliError {
    return new CliError(this.code, this.message, this.hint, {...this.facts, ...facts})
  }

  withHint(hint: string): CliError {
    return new CliError(this.code, this.message, hint, this.facts)
  }
}

export function usageError(message: string, hint: string): CliError {
  return new CliError('USAGE', message, hint)
}

/** Finds our error, also when a library has wrapped it as the cause of its own. */
export function findCliError(error: unknown): CliError | undefined {
  if (!(error instanceof Error)) return undefined
  return error instanceof CliError ? error : findCliError(error.cause)
}

export function toCliError(error: unknown): CliError {
  const hint = 'This is a fault in mcpcli. Please report it, with the output of the same command under -vv.'
  return findCliError(error) ?? new CliError('INTERNAL', messageOf(error), hint, {cause: error})
}

/** Whether the user or a signal stopped the work. */
export function isInterrupt(error: unknown): boolean {
  return hasCode(error, 'HUNG_UP', 'INTERRUPTED', 'TERMINATED')
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes(codeOf(error) ?? '')
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as {code?: unknown} | undefined)?.code
  return typeof code === 'string' ? code : undefined
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** "no such file or directory" out of "ENOENT: no such file or directory, open 'x'". */
export function systemReason(error: unknown): string {
  return /^[A-Z]+: ([^,]+)/.exec(messageOf(error))?.[1] ?? messageOf(error)
}

/** Undefined if it throws. For a step whose failure needs no report, as on a file that may be gone at any moment. */
export function attempt<T>(step: () => T): T | undefined {
  try {
    return step()
  } catch {
    return undefined
  }
}

export function attemptAsync<T>(work: () => Promise<T>): Promise<T | undefined> {
  return work().catch(() => undefined)
}
