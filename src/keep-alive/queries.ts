// Asks every keep-alive process of this user. There are several after an update, until the old ones are idle.
import {readdirSync} from 'node:fs'
import {join} from 'node:path'

import {asArray} from '../json/values.js'
import {settlesWithin} from '../waiting.js'
import {checkFolder, tryConnect} from './address.js'
import {type FromCaller, type Query, type ToCaller, Wire} from './wire.js'

// Stopping waits for servers that do not want to go.
const PATIENCE_MS = {compare: 500, list: 5000, stop: 10_000}

/** The answers, joined into one list. */
export async function askAll<T>(folder: string, query: Query, except?: string): Promise<T[]> {
  const names = checkFolder(folder) ? readdirSync(folder).filter((name) => name.endsWith('.sock')) : []
  const paths = names.map((name) => join(folder, name)).filter((path) => path !== except)
  return (await Promise.all(paths.map((path) => ask(path, query)))).flat() as T[]
}

async function ask(path: string, query: Query): Promise<unknown[]> {
  const socket = await tryConnect(path)
  if (!socket) return []
  let answer: unknown
  const wire = new Wire<ToCaller, FromCaller>(socket)
  wire.onFrame = (frame): void => void (answer = frame.type === 'answer' && frame.answer)
  wire.send(query)
  await settlesWithin(new Promise((resolve) => socket.on('close', resolve)), PATIENCE_MS[query.type])
  socket.destroy()
  return asArray(answer)
}
