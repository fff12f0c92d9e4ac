// The library. It prints nothing, asks nothing, and importing it changes nothing in the process.
import {asEnvironment} from './environment.js'
import type {Connect} from './library-api.js'

export type * from './library-api.js'
export type * from './plugin-api.js'

export const connect: Connect = async (server, options = {}) => {
  const caller = {cwd: options.cwd ?? process.cwd(), env: asEnvironment(options.env ?? {...process.env})}
  return (await import('./library/connect.js')).connectTo(server, {...options, ...caller})
}
