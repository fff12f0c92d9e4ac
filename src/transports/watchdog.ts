// A killed process ends nothing, and a server that ignores the end of its input would then stay for ever.
// So a shell outlives this process, learns of its end from a closed pipe, and ends the servers in its place.
import {type ChildProcessByStdio, spawn} from 'node:child_process'
import type {Socket} from 'node:net'
import type {Writable} from 'node:stream'

// Each line of input names the servers that are running. Only Linux lists a process's children in /proc.
const SCRIPT = `
while read -r line; do servers=$line; done
[ -n "$servers" ] || exit 0
groups_of() { for pid; do echo "-$pid"; groups_of $(cat /proc/$pid/task/*/children); done; }
groups=$(groups_of $servers)
sleep 2; kill -s TERM -- $groups
sleep 1; kill -s KILL -- $groups`

// Starting a process blocks for a moment. By this time the server has its first message, and is still starting.
const START_AFTER_MS = 5

export class Watchdog {
  #servers: number[] = []
  #shell?: ChildProcessByStdio<Writable, null, null>
  readonly #timer = setTimeout(() => this.#start(), START_AFTER_MS).unref()

  /** Resolves when the shell has gone, so that it leaves no zombie in a container that reaps none. */
  async dismiss(): Promise<void> {
    clearTimeout(this.#timer)
    const shell = this.#shell
    if (shell?.pid === undefined || !shell.kill('SIGKILL')) return
    shell.ref()
    await new Promise((resolve) => shell.once('exit', resolve))
  }

  /** Each number is a server's process, which leads a process group. */
  watch(servers: number[]): void {
    this.#servers = servers
    this.#shell?.stdin.write(`${servers.join(' ')}\n`)
  }

  #start(): void {
    try {
      const shell = spawn('/bin/sh', ['-c', SCRIPT], {cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore']})
      shell.on('error', () => {}).unref()
      ;(shell.stdin as Socket).on('error', () => {}).unref()
      this.#shell = shell
      this.watch(this.#servers)
    } catch {
      // With no process or descriptor to spare, the servers go unwatched and the call goes on.
    }
  }
}
