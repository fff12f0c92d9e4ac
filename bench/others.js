// Commands that should take about as long as a cold call.
import {command, ourCall} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {local} from './support/workspace.js'

export default async function others(workspace) {
  const large = ['-c', workspace.config({s: local(1000)}), '-s', 's']
  const commands = {
    'mcpcli list, 1,000 tools': command(/search_999/, 'list', ...large),
    'mcpcli describe, 1,000 tools': command(/collection 999/, 'describe', 'search_999', ...large),
    'mcpcli --help': command(/COMMANDS/, '--help'),
    'mcpcli --version': command(/^mcpcli\//, '--version'),
    'mcpcli, a usage error': command(/not a pair/, 'call', 'add', 'oops'),
  }
  const call = ourCall(workspace.config({s: local()}))
  const results = await race(workspace, 'Other commands', {'mcpcli call': call, ...commands})
  for (const name of Object.keys(commands))
    judge(`${name} to a cold call`, results[name].ms / results['mcpcli call'].ms, {atMost: 1.25})
}
