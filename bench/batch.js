// Many calls over one connection.
import {loop, mcpcli} from './support/clients.js'
import {judge, median, probe, race} from './support/measure.js'
import {local} from './support/workspace.js'

export default async function batch(workspace) {
  const config = workspace.config({s: local()})
  const batchOf = (count) => {
    const lines = Array.from({length: count}, (_, a) => `{"a":${a},"b":1}\n`)
    const file = workspace.write(`${count}.jsonl`, lines.join(''))
    const isRight = (stdout) =>
      stdout.split('\n').filter((line, index) => line.includes(`"sum=${index + 1}"`)).length === count
    return {isRight, steps: [mcpcli('batch', file, '--tool', 'add', '-c', config, '-s', 's')]}
  }

  const sdk = loop(10_000)
  const small = await race(workspace, '10,000 calls', {mcpcli: batchOf(10_000), 'SDK loop': sdk}, 3)
  const [ours, theirs] = [Math.round(1e7 / small.mcpcli.ms), median(sdk.rates)]
  judge(`${ours} calls a second with start-up, to the loop’s ${theirs} without`, ours / theirs, {atLeast: 0.7})
  const {fault, megabytes} = await probe(workspace, batchOf(100_000))
  const what = fault ?? `${Math.round(megabytes)} MB for 100,000 calls, to the memory for 10,000`
  judge(what, fault ? NaN : megabytes / small.mcpcli.megabytes, {atMost: 1.25})
}
