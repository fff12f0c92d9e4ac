// Whom a server is resolved or logged in to for: a command's caller, or a program that uses the library.
import type {Environment} from '../environment.js'
import type {Secrets} from '../text/secrets.js'

export interface ShellCommand {
  command: string
  cwd: string
  env: Environment
  /** 0 is no limit. */
  seconds: number
}

export interface ShellResult {
  /** Why it failed, as in "exited with status 3". */
  fault?: string
  stderr: string
  stdout: string
}

export interface User {
  readonly cwd: string
  readonly env: Environment
  /** Undefined when nobody can be asked. */
  readonly person?: Person
  /** Set when the user's terminal belongs to another process, which then runs their secret commands. */
  runInShell?(command: ShellCommand): Promise<ShellResult>
  /** Learns the credentials in play, to mask them. */
  readonly secrets: Secrets
  readonly signal: AbortSignal
  warn(text: string): void
}

export interface Person {
  /** The answer, or undefined at the end of input. */
  ask(prompt: string, options?: {isSecret?: boolean}): Promise<string | undefined>
  confirm(question: string): Promise<boolean>
  show(text: string): void
}
