// Ranking tools whose lists are in the cache.
import {command, ourCall} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {local} from './support/workspace.js'

export default async function search(workspace) {
  const servers = Array.from({length: 12}, (_, index) => [`server${index}`, local(84)])
  const config = workspace.config(Object.fromEntries(servers))
  const results = await race(workspace, 'Search from the cache, 1,008 tools in 12 servers', {
    'mcpcli call': ourCall(workspace.config({s: local()})),
    // Its first warm-up fills the cache.
    'mcpcli search': command(/search_77/, 'search', 'find the newest records in collection 77', '-c', config),
  })
  judge('to a cold call', results['mcpcli search'].ms / results['mcpcli call'].ms, {atMost: 1})
}
