// How each client is told to make a call, as contestants for `race`.
import {join} from 'node:path'

import {executableOf, ROOT} from './install.js'
import {SERVER} from './workspace.js'

const client =
  (name, command) =>
  (...args) => [executableOf(name, command), ...args]

export const mcpcli = client('mcpcli', 'mcpcli')
const mcporter = client('mcporter', 'mcporter')
const inspector = client('@modelcontextprotocol/inspector', 'mcp-inspector')
const mcpdo = client('@modelcontextprotocol/inspector', 'mcpdo')
const mcpc = client('@apify/mcpc', 'mcpc')

export const ADD = {isRight: (stdout) => stdout.includes('sum=15'), pairs: ['a=10', 'b=5'], tool: 'add'}

export const bareNode = (workspace) => ({
  isRight: (_, {status}) => status === 0,
  steps: [[workspace.write('empty.cjs', '')]],
})

/** Any command of ours, which must print the pattern. */
export const command = (pattern, ...args) => ({
  isRight: (stdout, {stderr}) => pattern.test(stdout + stderr),
  steps: [mcpcli(...args)],
})

// In all that follow, the config file has one server, which is named s.

export const ourCall = (config, {isRight, pairs, tool} = ADD, ...flags) => ({
  isRight,
  steps: [mcpcli('call', tool, ...pairs, '-c', config, '-s', 's', ...flags)],
})

const asJson = (pairs) => pairs.map((pair) => pair.replace('=', ':='))
const mcpcCall = ({pairs, tool}) => mcpc('@s', 'tools-call', tool, ...asJson(pairs))
const mcporterCall = (config, {isRight, pairs, tool}) => ({
  isRight,
  steps: [mcporter('--config', config, 'call', `s.${tool}`, ...pairs)],
})

export function coldPeers(config, call = ADD) {
  const {isRight, pairs, tool} = call
  const method = ['--method', 'tools/call', '--tool-name', tool, '--tool-arg', ...pairs]
  return {
    mcporter: mcporterCall(config, call),
    inspector: {isRight, steps: [inspector('--cli', '--config', config, '--server', 's', ...method)]},
    // It has no call without a session, so opening one counts and closing it does not.
    mcpc: {after: mcpc('close', '@s'), isRight, steps: [mcpc('connect', `${config}:s`, '@s'), mcpcCall(call)]},
  }
}

/** Our call to a kept server, which ends with the part. */
export function ourKeptCall(workspace, config) {
  workspace.defer(() => workspace.run(mcpcli('sessions', 'stop', '--all')))
  return ourCall(config, ADD, '--keep-alive', '120')
}

/** The peers that keep a server in a daemon, each connected already. The daemons end with the part. */
export async function keptPeers(workspace, entry) {
  const config = workspace.config({s: entry})
  const keptConfig = workspace.config({s: {...entry, lifecycle: 'keep-alive'}})
  const stops = [mcporter('--config', keptConfig, 'daemon', 'stop'), mcpdo('daemon', 'stop'), mcpc('close', '@s')]
  workspace.defer(() => Promise.all(stops.map((stop) => workspace.run(stop))))
  const viaDaemon = mcporterCall(keptConfig, ADD)
  const starts = [viaDaemon.steps[0], mcpdo('--config', config, 'connect', 's'), mcpc('connect', `${config}:s`, '@s')]
  await Promise.all(starts.map((start) => workspace.prepare(start)))
  const {isRight, pairs, tool} = ADD
  return {
    'mcporter with its daemon': viaDaemon,
    'mcpdo with its daemon': {isRight, steps: [mcpdo('--connection', 's', 'tools/call', tool, ...asJson(pairs))]},
    'mcpc with a session': {isRight, steps: [mcpcCall(ADD)]},
  }
}

/** A program that makes `count` calls: with the SDK's client, or with the library at a URL. `rates` gets its speeds. */
export function loop(count, ...library) {
  const rates = []
  const isRight = (stdout, {status}) => status === 0 && rates.push(Number(stdout)) && Number(stdout) > 0
  return {isRight, rates, steps: [[join(ROOT, 'bench', 'support', 'loop.js'), SERVER, String(count), ...library]]}
}
