// A server that is named in a large file of an editor.
import {statSync} from 'node:fs'

import {ADD, command} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {local} from './support/workspace.js'

export default async function editors(workspace) {
  const history = Array.from({length: 100}, (_, index) => ({display: `Prompt ${index} `.repeat(8), pastedContents: {}}))
  const projects = Object.fromEntries(Array.from({length: 420}, (_, index) => [`/projects/${index}`, {history}]))
  const file = workspace.write('.claude.json', {mcpServers: {large: local(1000)}, projects})
  const commands = {
    'mcpcli list': command(/search_999/, 'list', '-s', 'large'),
    'mcpcli describe': command(/collection 999/, 'describe', 'search_999', '-s', 'large'),
    'mcpcli servers': command(/claude-code/, 'servers'),
  }
  const title = `1,000 tools, named in a .claude.json of ${(statSync(file).size / 1e6).toFixed(1)} MB`
  const call = command(/sum=15/, 'call', 'add', ...ADD.pairs, '-s', 'large')
  const results = await race(workspace, title, {'mcpcli call': call, ...commands}, 11)
  for (const name of Object.keys(commands))
    judge(`${name} to call`, results[name].ms / results['mcpcli call'].ms, {atMost: 1.25})
}
