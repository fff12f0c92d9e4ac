// Asks the keep-alive processes of this user. There are several after an update, until the old ones are idle.
import type {Environment} from '../environment.js'
import {type Address, addressPaths, readRecord, runtimeFolder} from './address.js'
import {connectTo} from './connect.js'
import {silentKeeper} from './forward.js'
import type {KeptRow} from './kept.js'
import {readMarks} from './marks.js'
import type {Query} from './wire.js'

export interface Reply<T> {
  address: Address
  /** Undefined when the process does not answer. */
  answer?: T[]
}

const PATIENT = {busyMs: Infinity, silentMs: 3000}
const PATIENCE = {list: PATIENT, 'make-way': {busyMs: 1000, silentMs: 1000}, stop: PATIENT}

export function readAddresses(folder: string): Address[] {
  return addressPaths(folder).flatMap((path) => readRecord<Address>(path) ?? [])
}

export function askAll<T>(addresses: Address[], query: Query): Promise<Array<Reply<T>>> {
  return Promise.all(addresses.map(async (address) => ({address, answer: (await ask(address, query)) as T[]})))
}

export function answersIn<T>(replies: Array<Reply<T>>): T[] {
  return replies.flatMap(({answer}) => answer ?? [])
}

/** The processes that did not answer. */
export function silentIn(replies: Array<Reply<unknown>>): Address[] {
  return replies.filter(({answer}) => !answer).map(({address}) => address)
}

export function listKept(env: Environment): Promise<Array<Reply<KeptRow>>> {
  return askAll(readAddresses(runtimeFolder(env)), {type: 'list'})
}

/** The process that keeps this server. */
export async function findKeeperOf(id: string, env: Environment): Promise<Address | undefined> {
  const replies = await listKept(env)
  const socket = readMarks(runtimeFolder(env)).find((mark) => mark.id === id && !mark.ending)?.socket
  const silent = replies.find(({address, answer}) => !answer && address.socket === socket)
  if (silent) throw silentKeeper(silent.address)
  return replies.find(({answer}) => answer?.some((row) => row.id === id))?.address
}

async function ask(address: Address, query: Query): Promise<unknown[] | undefined> {
  const line = await connectTo(address, PATIENCE[query.type])
  if (typeof line === 'string') return line === 'closed' ? [] : undefined
  let answer: unknown[] = []
  line.wire.onFrame = (frame): void => void (frame.type === 'answer' && (answer = frame.answer))
  line.wire.send(query)
  return (await line.ended) === 'closed' ? answer : undefined
}
