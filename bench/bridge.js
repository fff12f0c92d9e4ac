// mcpcli serve beside the other bridges, in both directions, and its memory over a long life.
import {fileURLToPath} from 'node:url'

import {freePort, HttpClient, StdioClient} from './bridge/clients.js'
import {mcpcli} from './support/clients.js'
import {executableOf} from './support/install.js'
import {judge, median} from './support/measure.js'
import {hosted, local} from './support/workspace.js'

const CALLS = 2000
const ROUNDS = Math.min(5, Number(process.env.BENCH_ROUNDS ?? 5))
const ON_LOOPBACK = ['--require', fileURLToPath(new URL('bridge/loopback.cjs', import.meta.url))]

const peer = (name, ...args) => [executableOf(name, name), ...args]

export default async function bridge(workspace) {
  const {url} = hosted(await workspace.serve('session'))
  const {args, command} = local()
  const config = workspace.config({hosted: {url}, local: local()})
  const onStdio = (words) => () => new StdioClient(workspace, words)
  const onPort = (words) => (port) => new HttpClient(workspace, words(String(port)), port)
  const ours = (name) => onPort((port) => mcpcli('serve', '-c', config, '-s', name, '--no-auth', '--port', port))
  const oursOnStdio = onStdio(mcpcli('serve', '-c', config, '-s', 'hosted'))

  await race('A client on stdio and a server on HTTP', {
    mcpcli: oursOnStdio,
    'mcp-remote': onStdio(peer('mcp-remote', url, '--allow-http', '--transport', 'http-only', '--silent')),
    supergateway: onStdio(peer('supergateway', '--streamableHttp', url, '--logLevel', 'none')),
  })
  const line = [command, ...args].map((word) => `"${word}"`).join(' ')
  const stateful = ['--outputTransport', 'streamableHttp', '--stateful', '--logLevel', 'none']
  await race('A client on HTTP and a server on stdio', {
    mcpcli: ours('local'),
    'mcp-proxy': onPort((port) => peer('mcp-proxy', '--host', '127.0.0.1', '--port', port, '--', command, ...args)),
    supergateway: onPort((port) => [
      ...ON_LOOPBACK,
      ...peer('supergateway', '--stdio', line, ...stateful, '--port', port),
    ]),
  })

  console.log('\nMemory over a long life')
  const caller = oursOnStdio()
  await caller.greet()
  await judgeGrowth(caller, 100_000, 'calls', (count) => caller.add(count))
  const visitor = ours('hosted')(await freePort())
  await judgeGrowth(visitor, 1000, 'sessions', async (count) => {
    for (let session = 0; session < count; session++) {
      await visitor.greet()
      await visitor.add(1)
      await visitor.endSession()
    }
  })
}

async function runOnce(start) {
  const port = await freePort()
  const startedAt = performance.now()
  const client = start(port)
  await client.greet()
  await client.add(1)
  const firstMs = performance.now() - startedAt
  await client.add(CALLS)
  const run = {callsMs: performance.now() - startedAt - firstMs, firstMs, megabytes: client.megabytes('VmHWM')}
  await client.end()
  return run
}

async function race(title, contestants) {
  const runs = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]))
  // Our code cache settles in two runs.
  for (let run = 0; run < 2; run++) await runOnce(contestants.mcpcli)
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, start] of Object.entries(contestants)) runs[name].push(await runOnce(start))

  console.log(`\n${title}: the first call from a cold start, ${CALLS} more in a row, and peak memory`)
  const figure = (name, key) => median(runs[name].map((run) => run[key]))
  for (const name of Object.keys(runs)) {
    const [first, calls, memory] = ['firstMs', 'callsMs', 'megabytes'].map((key) =>
      figure(name, key).toFixed(0).padStart(6),
    )
    console.log(`  ${name.padEnd(30)}${first} ms${calls} ms${memory} MB`)
  }
  const peers = Object.keys(runs).filter((name) => name !== 'mcpcli')
  const ratio = (key) => figure('mcpcli', key) / Math.min(...peers.map((name) => figure(name, key)))
  judge('the first call, to the fastest peer’s', ratio('firstMs'), {atMost: 1 / 3})
  judge(`${CALLS} calls, to the fastest peer’s`, ratio('callsMs'), {atMost: 0.55})
  judge('memory, to the leanest peer’s', ratio('megabytes'), {atMost: 0.5})
}

/** The first fifth of the work lets the heap reach its working size. */
async function judgeGrowth(client, count, what, work) {
  await work(count / 5)
  const early = client.megabytes('VmRSS')
  await work(count - count / 5)
  const late = client.megabytes('VmRSS')
  judge(`${Math.round(late)} MB after ${count} ${what}, to that after ${count / 5}`, late / early, {atMost: 1.25})
  await client.end()
}
