// Runs an entry's secret command in the caller's process, where a vault can ask for its password on the terminal.
import {runInShell} from '../servers/shell-command.js'
import type {ShellCommand, ShellResult} from '../servers/user.js'
import {type Caller, Context} from '../terminal/context.js'

export interface ShellRequest {
  caller: Caller
  command: ShellCommand
  signal: AbortSignal
}

export function runShell({caller, command, signal}: ShellRequest): Promise<ShellResult> {
  const {person} = new Context(caller)
  return runInShell({person, signal}, command)
}
