// Runs whole commands in this process, with their streams in memory. A server is a function here, or a real puppet.
import {resolve} from 'node:path'
import {Readable} from 'node:stream'

import {commandFinder} from '../../src/cli/dispatch.ts'
import {COMMANDS} from '../../src/commands.ts'
import {openFile} from '../../src/files/open.ts'
import {Context} from '../../src/terminal/context.ts'
import {said, serve} from '../mcp/in-memory.js'
import {scenario} from '../support/sandbox.js'
import {onEach} from '../support/transports.js'

const findCommand = commandFinder(COMMANDS)

export const closedPipe = () => Promise.reject(Object.assign(new Error('write EPIPE'), {code: 'EPIPE'}))

/**
 * Like `scenario`. The sandbox's `run` and `call` start no executable, `begin` is their `start`, and `memory(script)`
 * gives a server that takes a puppet's `tools` and `on`.
 */
export function inProcess(title, test) {
  scenario(title, function (box) {
    const servers = new Map()
    box.memory = (script) => {
      const target = `memory ${servers.size}`
      servers.set(target, memoryServer(script, target))
      return servers.get(target)
    }
    box.begin = (args, options) => begin(box, args, servers.get(args[args.indexOf('-s') + 1]), options)
    box.run = (args, options) => box.begin(args, options).done
    return test.call(this, box)
  })
}

/** `onEach` as one test, whose ways run side by side because they mostly wait. */
export function onAllAtOnce(ways, title, test) {
  const tests = []
  onEach((name, run) => tests.push({name, run}), ways, title, test)
  inProcess(title, async (box) => {
    const ends = await Promise.allSettled(tests.map(({run}) => run(box)))
    const index = ends.findIndex(({status}) => status === 'rejected')
    if (index !== -1) throw new Error(`${tests[index].name}: ${ends[index].reason.stack}`)
  })
}

/** `reader(data)` stands for whoever takes stdout: a write waits for it, and fails with it. */
function begin(box, args, server, {env, isTerminal = false, reader, stdin = ''} = {}) {
  const written = {stderr: [], stdout: []}
  const sink = (name, take) => ({
    columns: 80,
    isTerminal: isTerminal && name === 'stdout',
    async write(data) {
      await take?.(data)
      written[name].push(Buffer.from(data))
    },
  })
  const input = stdin instanceof Readable ? stdin : Readable.from(stdin.length > 0 ? [Buffer.from(stdin)] : [])
  const context = new Context({
    cwd: box.cwd,
    env: {...box.env, ...env},
    open: (path) => (path === '-' ? input : openFile(resolve(box.cwd, path))),
    peekStdin: async () => (stdin.length > 0 ? 'waiting' : 'ended'),
    stderr: sink('stderr'),
    stdin: () => input,
    stdinIsTerminal: () => false,
    stdout: sink('stdout', reader),
  })
  const output = () => {
    const bytes = Buffer.concat(written.stdout)
    return {bytes, stderr: Buffer.concat(written.stderr).toString(), stdout: bytes.toString()}
  }
  const done = findCommand(args)({connections: server, context}).then((status) => ({status, ...output()}))
  return {done, interrupts: context.interrupts, output}
}

/** Each command gets a connection of its own, and `received` has the messages of them all. */
function memoryServer({on, tools = [], ...more}, target) {
  const connected = []
  const call = async ({arguments: values, name}, peer) => {
    const {run = () => JSON.stringify(values)} = tools.find((tool) => tool.name === name)
    const result = await run(values, {...peer, emit: (event) => connected.at(-1).connection.emit(event)})
    return typeof result === 'string' ? said(result) : result
  }
  const definitions = tools.map((tool) => ({inputSchema: {type: 'object'}, ...tool, run: undefined}))
  const received = (method) => connected.flatMap(({sent}) => sent(method))
  return {
    async acquire() {
      connected.push(serve({on: {'tools/call': call, ...on}, tools: definitions, ...more}))
      const {connection} = connected.at(-1)
      return {connection, release: () => connection.close()}
    },
    get calls() {
      return received('tools/call')
    },
    get connectionCount() {
      return connected.length
    },
    received,
    target,
  }
}
