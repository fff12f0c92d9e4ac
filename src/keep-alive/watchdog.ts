// A killed process ends nothing, and a server that ignores the end of its input would then stay for ever.
// A shell outlives the keep-alive process, learns of its end from a closed pipe, and does what it would have done.
import {spawn} from 'node:child_process'
import type {Writable} from 'node:stream'

import {followTrees} from '../transports/process-tree.js'

const SCRIPT = `
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
sleep 2; kill -s TERM -- $groups
sleep 1; kill -s KILL -- $groups`

export function startWatchdog(): void {
  let input: Writable | undefined
  followTrees((leaders) => {
    input ??= spawn('/bin/sh', ['-c', SCRIPT], {detached: true, stdio: ['pipe', 'ignore', 'ignore']})
      .on('error', () => {})
      .stdin.on('error', () => {})
    input.write(`${leaders.map((pid) => `-${pid}`).join(' ')}\n`)
  })
}
