// One call to a server that a background process keeps.
import {bareNode, keptPeers, ourKeptCall} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {local} from './support/workspace.js'

export default async function kept(workspace) {
  const results = await race(workspace, 'Kept-alive call (memory of the calling process)', {
    'bare node': bareNode(workspace),
    mcpcli: ourKeptCall(workspace, workspace.config({s: local()})),
    ...(await keptPeers(workspace, local())),
  })
  judge('to the fastest peer', results.mcpcli.ms / results.fastestPeer, {atMost: 1 / 6})
  judge('to bare node', results.mcpcli.ms / results['bare node'].ms, {atMost: 1.8})
}
