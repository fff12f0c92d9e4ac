// A press of Tab whose answer is in the cache.
import {bareNode, command, mcpcli} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {local} from './support/workspace.js'

export default async function tab(workspace) {
  workspace.write('.config/mcp-cli/config.json', {mcpServers: {s: local(1000)}})
  await workspace.prepare(mcpcli('list', '-s', 's'))
  const press = (pattern, ...typed) =>
    command(pattern, 'tabcomplete', 'zsh', String(typed.length + 3), 'call', '-s', 's', ...typed)
  const presses = {
    'mcpcli, a tool of 1,000': press(/search_999/, ''),
    'mcpcli, its arguments': press(/query=/, 'search_999', ''),
  }
  const results = await race(workspace, 'Tab, from the cache', {'bare node': bareNode(workspace), ...presses})
  for (const name of Object.keys(presses))
    judge(`${name} to bare node`, results[name].ms / results['bare node'].ms, {atMost: 2.5})
}
