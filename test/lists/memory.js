// A context whose streams are strings, in a sandbox's folders.
import {createReadStream} from 'node:fs'
import {resolve} from 'node:path'

import {Context} from '../../src/terminal/context.js'

export function memoryContext({cwd = '/', env = {}} = {}, terminal = {}) {
  const printed = {stderr: '', stdout: ''}
  const sink = (name) => ({
    columns: 80,
    isTerminal: false,
    write: async (data) => void (printed[name] += data),
    ...terminal,
  })
  const caller = {
    cwd,
    env,
    open: (path) => createReadStream(resolve(cwd, path)),
    stderr: sink('stderr'),
    stdinIsTerminal: () => false,
    stdout: sink('stdout'),
  }
  return Object.assign(new Context(caller), {printed})
}
