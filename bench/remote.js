// A hosted server, behind a relay that delays every packet.
import {setTimeout as sleep} from 'node:timers/promises'

import {ADD, coldPeers, keptPeers, ourCall, ourKeptCall} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {Relay} from './support/relay.js'
import {hosted} from './support/workspace.js'

const ROUND_TRIP_MS = 80
const IDLE_MS = 10_000
// The network's delay is most of each time, and does not vary.
const ROUNDS = 5
const SERVERS = [
  {mode: 'session', most: {first: 7, kept: 2, later: 6}, title: 'with a session'},
  {mode: 'modern', most: {first: 5, kept: 2, later: 4}, title: '2026-07-28'},
]

async function distant(workspace, mode) {
  const relay = new Relay(await workspace.serve(mode), ROUND_TRIP_MS)
  workspace.defer(() => relay.close())
  const entry = hosted(await relay.listen())
  return {config: workspace.config({s: entry}), entry, relay}
}

/** The round trips until the result is printed; NaN for a wrong one. */
async function countTrips(workspace, relay, {steps: [args]}) {
  const before = relay.trips
  let atOutput
  const {stdout} = await workspace.run(args, {onOutput: () => (atOutput ??= relay.trips)})
  // What the call left on its way must not count for the next.
  await sleep(3 * ROUND_TRIP_MS)
  return ADD.isRight(stdout) ? atOutput - before : NaN
}

export default async function remote(workspace) {
  const counted = []
  for (const server of SERVERS) {
    const {config, relay} = await distant(workspace, server.mode)
    const count = (call) => countTrips(workspace, relay, call)
    const [first, later] = [await count(ourCall(config)), await count(ourCall(config))]
    const keptCall = ourKeptCall(workspace, config)
    await count(keptCall)
    counted.push({...server, countKept: () => count(keptCall), first, later})
  }
  await sleep(IDLE_MS)
  console.log('\nRound trips until the result is printed')
  for (const {countKept, first, later, most, title} of counted) {
    judge(`${title}, first contact`, first, {atMost: most.first})
    judge(`${title}, later calls`, later, {atMost: most.later})
    judge(`${title}, kept alive and idle for ${IDLE_MS / 1000} s`, await countKept(), {atMost: most.kept})
  }

  const {config, entry} = await distant(workspace, 'session')
  const title = `a server with a session, ${ROUND_TRIP_MS} ms a round trip`
  const cold = await race(workspace, `Cold call to ${title}`, {mcpcli: ourCall(config), ...coldPeers(config)}, ROUNDS)
  judge('to the fastest peer', cold.mcpcli.ms / cold.fastestPeer, {atMost: 0.6})
  const contestants = {mcpcli: ourKeptCall(workspace, config), ...(await keptPeers(workspace, entry))}
  const kept = await race(workspace, `Kept-alive call to ${title}`, contestants, ROUNDS)
  judge('to the fastest peer', kept.mcpcli.ms / kept.fastestPeer, {atMost: 0.6})
}
