// One call with a large result.
import {coldPeers, ourCall} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {local} from './support/workspace.js'

const BYTES = 8_000_000
const LARGE = {isRight: (stdout) => stdout.split('ab').length > BYTES / 80, pairs: [`bytes=${BYTES}`], tool: 'text'}

export default async function large(workspace) {
  const config = workspace.config({s: local()})
  const contestants = {mcpcli: ourCall(config, LARGE), ...coldPeers(config, LARGE)}
  const results = await race(workspace, '8 MB result, stdio', contestants)
  judge('to the fastest peer', results.mcpcli.ms / results.fastestPeer, {atMost: 1 / 4})
}
