// A program that imports the library, beside one that uses the SDK's client.
import {pathToFileURL} from 'node:url'

import {bareNode, loop, mcpcli} from './support/clients.js'
import {judge, median, race} from './support/measure.js'

export default async function library(workspace) {
  const url = new URL('../dist/index.js', pathToFileURL(mcpcli()[0])).href
  const onlyImport = workspace.write('import.mjs', `import {connect} from '${url}'\nconsole.log(typeof connect)`)
  const once = await race(workspace, 'A program that connects, calls once and closes', {
    'bare node': bareNode(workspace),
    'mcpcli, only the import': {isRight: (stdout) => stdout === 'function\n', steps: [[onlyImport]]},
    mcpcli: loop(1, url),
    SDK: loop(1),
  })
  judge('to the SDK', once.mcpcli.ms / once.SDK.ms, {atMost: 1})

  const loops = {mcpcli: {...loop(10_000, url), isWarm: true}, SDK: loop(10_000)}
  await race(workspace, 'A program that makes 10,000 calls', loops, 3)
  const [ours, theirs] = Object.values(loops).map(({rates}) => median(rates))
  judge(`${ours} calls a second, to the SDK’s ${theirs}`, ours / theirs, {atLeast: 0.7})
}
