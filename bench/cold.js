// One call by a new process, which starts the server or connects to it.
import {bareNode, coldPeers, ourCall} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {hosted, local} from './support/workspace.js'

export default async function cold(workspace) {
  for (const [transport, s] of Object.entries({stdio: local(), HTTP: hosted(await workspace.serve('http'))})) {
    const config = workspace.config({s})
    const contestants = {'bare node': bareNode(workspace), mcpcli: ourCall(config), ...coldPeers(config)}
    const {mcpcli, mcporter} = await race(workspace, `Cold call, ${transport}`, contestants)
    judge('to mcporter', mcpcli.ms / mcporter.ms, {atMost: 0.23})
  }
}
