// A server that tells how it was started.
import {json} from './sandbox.js'

const tools = [
  {name: 't', run: () => JSON.stringify({args: process.argv.slice(4), cwd: process.cwd(), env: process.env})},
  {name: 'drop'},
  {name: 'hang', run: (_, peer) => peer.hang()},
]

/** `entry(more)` is for a config file; its `args` come after the server's own. */
export async function mirror(box) {
  const puppet = await box.puppet({tools})
  return {
    entry: ({args = [], ...more} = {}) => ({...puppet.entry, args: [...puppet.entry.args, 'stdio', ...args], ...more}),
    puppet,
    marked: (MARK) => ({...puppet.entry, env: {MARK}}),
  }
}

/** Resolves to the `args`, `cwd` and `env` of the mirror that these flags choose. */
export async function reflect(box, flags, options) {
  return json(await box.run(['call', 't', ...flags], options))
}
