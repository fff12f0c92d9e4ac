// The library. It prints nothing, asks nothing, and importing it changes nothing in the process.
import type {Connect} from './library-api.js'
import {connectTo} from './library/connect.js'

export type * from './library-api.js'
export type * from './plugin-api.js'

export const connect: Connect = (server, options = {}) =>
  connectTo(server, {...options, cwd: options.cwd ?? process.cwd(), env: options.env ?? {...process.env}})
