// npm run bench [-- PART...]: times the installed package beside its peers. docs/performance.md has the method.
import assert from 'node:assert/strict'
import {statSync} from 'node:fs'
import {cpus} from 'node:os'
import {dirname, join} from 'node:path'

import {race, runNode} from './measure.js'
import {createWorkspace, installClients, ROOT, SERVER} from './setup.js'

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 11)
// Races among mcpcli's own commands are short, and their differences small.
const MANY_ROUNDS = ROUNDS * 3
const LARGE_BYTES = 8_000_000

const clients = installClients()
const workspace = await createWorkspace()
const {config, keptConfig} = workspace
const words =
  (client) =>
  (...args) => [clients[client].executable, ...args]
const [mcpcli, mcporter, inspector, mcpc] = ['mcpcli', 'mcporter', 'inspector', 'mcpc'].map(words)

const ADD = {isRight: (stdout) => stdout.includes('sum=15'), pairs: ['a=10', 'b=5'], tool: 'add'}
const LARGE = {
  isRight: (stdout) => stdout.split('ab').length > LARGE_BYTES / 80,
  pairs: [`bytes=${LARGE_BYTES}`],
  tool: 'text',
}
const bareNode = {isRight: (_, {status}) => status === 0, steps: [[workspace.write('empty.cjs', '')]]}

const ours = (server, {isRight, pairs, tool}, ...flags) => ({
  isRight,
  steps: [mcpcli('call', tool, ...pairs, '-c', config, '-s', server, ...flags)],
})
const mcpcCall = ({pairs, tool}) => mcpc('@s', 'tools-call', tool, ...pairs.map((pair) => pair.replace('=', ':=')))
const mcporterCall = (file, server, {isRight, pairs, tool}) => ({
  isRight,
  steps: [mcporter('--config', file, 'call', `${server}.${tool}`, ...pairs)],
})

const command = (pattern, ...args) => ({
  isRight: (stdout, {stderr}) => pattern.test(stdout + stderr),
  steps: [mcpcli(...args)],
})

function coldPeers(server, call) {
  const {isRight, pairs, tool} = call
  return {
    mcporter: mcporterCall(config, server, call),
    inspector: {
      isRight,
      steps: [
        inspector(
          '--cli',
          '--config',
          config,
          '--server',
          server,
          '--method',
          'tools/call',
          '--tool-name',
          tool,
          '--tool-arg',
          ...pairs,
        ),
      ],
    },
    // It has no call without a session, so opening one counts and closing it does not.
    mcpc: {after: mcpc('close', '@s'), isRight, steps: [mcpc('connect', `${config}:${server}`, '@s'), mcpcCall(call)]},
  }
}

function show(title, contestants, rounds = ROUNDS) {
  const results = race(workspace, contestants, rounds)
  console.log(`\n${title}`)
  for (const {fault, megabytes, ms, name} of results)
    console.log(
      `  ${name.padEnd(28)}${ms.toFixed(0).padStart(6)} ms${megabytes.toFixed(0).padStart(6)} MB${fault ? `  WRONG ANSWER: ${fault}` : ''}`,
    )
  if (results.some(({fault, name}) => fault && name.startsWith('mcpcli'))) process.exitCode = 1
  const fastestPeer = Math.min(
    ...results.filter(({fault, name}) => !fault && !/^(?:mcpcli|bare)/.test(name)).map(({ms}) => ms),
  )
  return {...Object.fromEntries(results.map((result) => [result.name, result])), fastestPeer}
}

function judge(what, ratio, {atLeast = 0, atMost = Infinity}) {
  const isMet = ratio > 0 && ratio >= atLeast && ratio <= atMost
  console.log(
    `  ${what}: ${ratio.toFixed(2)} (target ${atLeast ? `≥ ${atLeast}` : `≤ ${atMost.toFixed(2)}`}) ${isMet ? 'met' : 'MISSED'}`,
  )
  if (!isMet) process.exitCode = 1
}

function batchOf(count) {
  const file = workspace.write(`${count}.jsonl`, Array.from({length: count}, (_, a) => `{"a":${a},"b":1}\n`).join(''))
  const isRight = (stdout) =>
    stdout.split('\n').filter((line, index) => line.includes(`"sum=${index + 1}"`)).length === count
  return {isRight, steps: [mcpcli('batch', file, '--tool', 'add', '-c', config, '-s', 'stdio')]}
}

const PARTS = {
  cold() {
    for (const server of ['stdio', 'http']) {
      const results = show(`Cold call, ${server}`, {
        'bare node': bareNode,
        mcpcli: ours(server, ADD),
        ...coldPeers(server, ADD),
      })
      judge('to the fastest peer', results.mcpcli.ms / results.fastestPeer, {atMost: 1 / 3})
    }
  },

  kept() {
    runNode(workspace, mcpc('connect', `${config}:stdio`, '@s'))
    try {
      const results = show('Kept-alive call (memory of the calling process)', {
        'bare node': bareNode,
        mcpcli: ours('stdio', ADD, '--keep-alive', '60'),
        'mcporter with its daemon': mcporterCall(keptConfig, 'stdio', ADD),
        'mcpc with a session': {isRight: ADD.isRight, steps: [mcpcCall(ADD)]},
      })
      judge('to the fastest peer', results.mcpcli.ms / results.fastestPeer, {atMost: 1 / 6})
      judge('to bare node', results.mcpcli.ms / results['bare node'].ms, {atMost: 1.8})
    } finally {
      for (const stop of [
        mcpcli('sessions', 'stop', '--all'),
        mcporter('--config', keptConfig, 'daemon', 'stop'),
        mcpc('close', '@s'),
      ])
        runNode(workspace, stop)
    }
  },

  large() {
    // Single runs differ by a third, which a few rounds do not even out.
    const contestants = {mcpcli: ours('stdio', LARGE), ...coldPeers('stdio', LARGE)}
    const results = show('8 MB result, stdio', contestants, MANY_ROUNDS)
    judge('to the fastest peer', results.mcpcli.ms / results.fastestPeer, {atMost: 1 / 4})
  },

  batch() {
    const rates = []
    const loop = {
      isRight: (stdout) => rates.push(Number(stdout)) && Number(stdout) > 0,
      steps: [[join(ROOT, 'bench', 'sdk-loop.js'), SERVER, '10000']],
    }
    const small = show('10,000 calls', {mcpcli: batchOf(10_000), 'SDK loop': loop}, Math.min(ROUNDS, 5))
    const [ourRate, loopRate] = [Math.round(1e7 / small.mcpcli.ms), rates.sort((a, b) => a - b)[rates.length >> 1]]
    judge(`${ourRate} calls a second with start-up, to the loop’s ${loopRate} without`, ourRate / loopRate, {
      atLeast: 0.7,
    })
    const large = show('100,000 calls', {mcpcli: batchOf(100_000)}, 1)
    judge('memory to that of 10,000', large.mcpcli.megabytes / small.mcpcli.megabytes, {atMost: 1.25})
  },

  others() {
    const others = {
      'mcpcli list, 1,000 tools': command(/search_999/, 'list', '-c', config, '-s', 'large'),
      'mcpcli describe, 1,000 tools': command(/collection 999/, 'describe', 'search_999', '-c', config, '-s', 'large'),
      'mcpcli --help': command(/COMMANDS/, '--help'),
      'mcpcli --version': command(/^mcpcli\//, '--version'),
      'mcpcli, a usage error': command(/not a pair/, 'call', 'add', 'oops'),
    }
    const results = show('Other commands', {'mcpcli call': ours('stdio', ADD), ...others}, MANY_ROUNDS)
    for (const name of Object.keys(others))
      judge(`${name} to a cold call`, results[name].ms / results['mcpcli call'].ms, {atMost: 1.25})
  },

  tab() {
    const press = (pattern, ...typed) =>
      command(pattern, 'tabcomplete', 'zsh', String(typed.length + 5), 'call', '-c', config, '-s', 'large', ...typed)
    const presses = {
      'mcpcli, a tool of 1,000': press(/search_999/, ''),
      'mcpcli, its arguments': press(/query=/, 'search_999', ''),
    }
    runNode(workspace, mcpcli('list', '-c', config, '-s', 'large'))
    const results = show('Tab, from the cache', {'bare node': bareNode, ...presses}, MANY_ROUNDS)
    for (const name of Object.keys(presses))
      judge(`${name} to bare node`, results[name].ms / results['bare node'].ms, {atMost: 2.5})
  },

  plugins() {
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
      assert.equal(runNode(workspace, mcpcli('plugins', 'link', dirname(file), '--no-install'), env).status, 0)
    }
    const results = show(
      'Plugins that a call does not need',
      {'mcpcli, none': ours('stdio', ADD), 'mcpcli, five': {...ours('stdio', ADD), env}},
      MANY_ROUNDS,
    )
    judge('five to none', results['mcpcli, five'].ms / results['mcpcli, none'].ms, {atMost: 1.1})
  },

  editors() {
    const history = Array.from({length: 100}, (_, index) => ({
      display: `Prompt ${index} `.repeat(8),
      pastedContents: {},
    }))
    const projects = Object.fromEntries(Array.from({length: 420}, (_, index) => [`/projects/${index}`, {history}]))
    const file = workspace.write('claude/.claude.json', {
      mcpServers: {large: {args: [SERVER, '1000'], command: process.execPath}},
      projects,
    })
    const found = (...parts) => ({...command(...parts), env: {CLAUDE_CONFIG_DIR: dirname(file)}})
    const others = {
      'mcpcli list': found(/search_999/, 'list', '-s', 'large'),
      'mcpcli describe': found(/collection 999/, 'describe', 'search_999', '-s', 'large'),
      'mcpcli servers': found(/claude-code/, 'servers'),
    }
    const title = `1,000 tools, named in a .claude.json of ${(statSync(file).size / 1e6).toFixed(1)} MB`
    const results = show(title, {'mcpcli call': found(/sum=15/, 'call', 'add', ...ADD.pairs, '-s', 'large'), ...others})
    for (const name of Object.keys(others))
      judge(`${name} to call`, results[name].ms / results['mcpcli call'].ms, {atMost: 1.25})
  },
}

try {
  console.log(
    `Node ${process.version} on ${cpus().length} × ${cpus()[0]?.model}; medians of up to ${ROUNDS} interleaved runs`,
  )
  console.log(
    Object.values(clients)
      .map(({label}) => label)
      .join(', '),
  )
  for (const part of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) PARTS[part]()
} finally {
  workspace.dispose()
}
