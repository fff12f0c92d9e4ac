// node test/stress/kept-calls.js [CALLS]: eight callers share kept servers, which are killed at random, as is
// the keep-alive process. No answer may be wrong or another's, no call repeated, and nothing may be left. Linux only.
import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'

import {isRunning, killIfThere, until} from '../support/processes.js'
import {json, Sandbox} from '../support/sandbox.js'

const CALLS = Number(process.argv[2] ?? 5000)
const CALLERS = 8
// The later calls spare the keep-alive process, so that it lives long enough to show a leak.
const KEEPER_SPARED_FROM = CALLS * 0.4

const box = new Sandbox({MCPCLI_KEEP_ALIVE: '60'})
const tools = [{name: 't', run: async ({n}, peer) => (await peer.sleep(Math.random() * 30), `answer ${n}`)}]
// The second does not exit when its input ends.
const servers = [await box.puppet({tools}), await box.puppet({start: () => void setInterval(() => {}, 1000), tools})]
const outcomes = []
const keepers = new Set()
const memory = []
const kills = {keeper: 0, server: 0}
let next = 0

async function caller() {
  while (next < CALLS) {
    const n = next++
    outcomes[n] = await box.call(servers[n % 2], [`n=${n}`, '--json'])
  }
}

async function killer() {
  while (next < CALLS) {
    await sleep(500 + Math.random() * 2000)
    const [{pid: keeper} = {}] = json(await box.run(['sessions', 'list', '--json']))
    if (!keeper) continue
    keepers.add(keeper)
    const isSpared = next >= KEEPER_SPARED_FROM
    if (isSpared) memory.push(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${keeper}/status`, 'utf8'))[1]) / 1024)
    const kind = !isSpared && Math.random() < 0.5 ? 'keeper' : 'server'
    const victim = kind === 'keeper' ? keeper : servers[Math.round(Math.random())].pids.at(-1)
    if (killIfThere(victim, box.root)) kills[kind]++
  }
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

const CHECKS = {
  'every answer is the caller’s own, and every failure says that the tool may have run'() {
    const received = new Set(servers.flatMap(({calls}) => calls.map(({params}) => params.arguments.n)))
    for (const [n, {status, stderr, stdout}] of outcomes.entries()) {
      const {content, error} = JSON.parse(stdout)
      // The keep-alive process may be killed between the result and the exit status.
      if (status !== 0 && content) assert.match(stderr, /may have run/)
      if (status === 0 || content) assert.equal(content[0].text, `answer ${n}`)
      else
        assert.ok(
          ['CONNECTION_LOST', 'SERVER_EXITED'].includes(error.code) && (error.mayHaveRun || !received.has(n)),
          stdout,
        )
    }
    assert.ok(kills.keeper > 0 && kills.server > 0, 'nothing was killed')
  },
  'no call reached a server twice'() {
    const received = servers.flatMap(({calls}) => calls.map(({params}) => params.arguments.n))
    assert.equal(new Set(received).size, received.length)
  },
  'memory does not grow'() {
    const third = Math.floor(memory.length / 3)
    const [middle, last] = [median(memory.slice(third, 2 * third)), median(memory.slice(2 * third))]
    console.log(
      `  ${middle.toFixed(0)} MB in the middle third of the long-lived process, ${last.toFixed(0)} MB in the last`,
    )
    assert.ok(last < middle * 1.15)
  },
  async 'nothing is left running'() {
    await box.run(['sessions', 'stop', '--all'])
    await until(() => ![...keepers, ...servers.flatMap(({pids}) => pids)].some(isRunning), 'every process to end', 8000)
  },
}

try {
  await Promise.all([killer(), ...Array.from({length: CALLERS}, caller)])
  const cutOff = outcomes.filter(({status}) => status !== 0).length
  console.log(
    `${CALLS} calls, ${cutOff} cut off by ${kills.server} kills of a server and ${kills.keeper} of the keep-alive process`,
  )
  let failed = 0
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      await check()
    } catch (error) {
      failed++
      console.log(`FAILED ${name}: ${error.message}`)
    }
  }
  console.log(`${Object.keys(CHECKS).length - failed} passed, ${failed} failed`)
  process.exitCode = Number(failed > 0)
} finally {
  await box.dispose()
}
