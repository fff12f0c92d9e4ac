// What plugins cost a call that does not need them.
import {dirname, join} from 'node:path'

import {mcpcli, ourCall} from './support/clients.js'
import {judge, race} from './support/measure.js'
import {local} from './support/workspace.js'

export default async function plugins(workspace) {
  const env = {MCPCLI_DATA_DIR: join(workspace.home, 'plugins')}
  for (const name of ['a', 'b', 'c', 'd', 'e']) {
    const declared = {
      apiVersion: 1,
      renderers: [{block: 'image', module: 'main.js', name}],
      transports: [{module: 'main.js', name, schemes: [name]}],
    }
    workspace.write(`${name}/main.js`, 'export default () => {}')
    const file = workspace.write(`${name}/package.json`, {
      mcpcli: declared,
      name,
      oclif: {},
      type: 'module',
      version: '1.0.0',
    })
    await workspace.prepare(mcpcli('plugins', 'link', dirname(file), '--no-install'), {env})
  }
  const call = ourCall(workspace.config({s: local()}))
  const contestants = {'mcpcli, none': call, 'mcpcli, five': {...call, env}}
  const results = await race(workspace, 'Plugins that a call does not need', contestants)
  judge('five to none', results['mcpcli, five'].ms / results['mcpcli, none'].ms, {atMost: 1.1})
}
