// Opens one socket, direct or through a proxy, with the agent that hands it to node:http.
import http from 'node:http'
import {connect, isIP, type Socket} from 'node:net'
import type {SecureContext} from 'node:tls'

import {abortable, sleep} from '../waiting.js'
import {networkFailure} from './failures.js'
import {bareHost} from './no-proxy.js'
import type {Lane} from './pool.js'
import type {ProxyRoute} from './proxy.js'

const AGENT_OPTIONS = {keepAlive: true, maxSockets: 1}
const SOCKET_OPTIONS = {
  // After 250 ms Node drops a host's address for its next, so on a slow link only the last one could be reached.
  autoSelectFamilyAttemptTimeout: 1000,
  // A router forgets a socket on which nothing is sent, such as a quiet stream. These probes also find a dead one.
  keepAlive: true,
  keepAliveInitialDelay: 30_000,
  noDelay: true,
}
// A proxy's agent connects only for a request, so a socket that is about to be free gets this long to win.
const PROXY_HEAD_START_MS = 3

let secureContext: SecureContext | undefined

/** Resolves once the socket can take a request. `closed` ends it. */
export async function directLane(url: URL, closed: AbortSignal): Promise<Lane> {
  const isSecure = url.protocol === 'https:'
  const host = bareHost(url)
  const options = {...SOCKET_OPTIONS, host, port: Number(url.port || (isSecure ? 443 : 80))}
  const [{Agent}, tls] = isSecure ? await Promise.all([import('node:https'), import('node:tls')]) : [http]
  const servername = isIP(host) ? undefined : host.replace(/\.$/, '')
  const open = (): Socket =>
    endedBy(
      closed,
      tls?.connect({...options, secureContext: (secureContext ??= tls.createSecureContext()), servername}) ??
        connect(options),
    )

  closed.throwIfAborted()
  const socket = open()
  const connected = new Promise((resolve, reject) => {
    socket.once(isSecure ? 'secureConnect' : 'connect', resolve)
    socket.on('error', (error) => reject(networkFailure(error, url, true)))
  })
  await abortable(connected, closed)

  const lane: Lane = {agent: new Agent(AGENT_OPTIONS), idleSince: Date.now(), socket}
  // The agent asks a second time only if the socket died between two requests.
  let isFirst = true
  const createConnection = (): Socket => (isFirst ? ((isFirst = false), socket) : open())
  Object.assign(lane.agent, {createConnection})
  return lane
}

export async function proxyLane(proxy: ProxyRoute, closed: AbortSignal): Promise<Lane> {
  await sleep(PROXY_HEAD_START_MS, closed)
  return {agent: proxy.createAgent({...AGENT_OPTIONS, ...SOCKET_OPTIONS, signal: closed}), idleSince: Date.now()}
}

export function endedBy(closed: AbortSignal, socket: Socket): Socket {
  const destroy = (): void => void socket.destroy()
  closed.addEventListener('abort', destroy)
  // A request hears of its socket's errors. Between two requests nobody does, and Node would throw them.
  socket.on('error', () => {})
  return socket.once('close', () => closed.removeEventListener('abort', destroy))
}
