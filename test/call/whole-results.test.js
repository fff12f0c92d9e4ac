import assert from 'node:assert/strict'
import {existsSync, openSync, readFileSync} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'

import {bothWays} from '../support/both-ways.js'
import {describeInFull} from '../support/full.js'
import {failed, ok} from '../support/sandbox.js'
import {doing, EVERY_WAY, onEach} from '../support/transports.js'
import {inProcess} from './in-process.js'

const UNIT = 'é😀\r\n\0\x1b[2J\u2028 plain text '
const large = doing(() => 'é😀\r\n\0\x1b[2J\u2028 plain text '.repeat(100_000))

bothWays('results arrive whole', (scenario) => {
  scenario.always('text is byte-exact for a slow reader', async (box) => {
    const {child, done} = box.start(['call', 't', '-s', (await box.puppet(large)).target, '--raw'])
    child.stdout.once('data', () => {
      child.stdout.pause()
      void sleep(300).then(() => child.stdout.resume())
    })
    assert.ok(ok(await done).bytes.equals(Buffer.from(UNIT.repeat(100_000))))
  })

  scenario('text is byte-exact in a file', async (box) => {
    const path = box.write('out', '')
    ok(await box.call(await box.puppet(large), [], {stdio: ['pipe', openSync(path, 'w'), 'pipe']}))
    assert.ok(readFileSync(path, 'utf8') === `${UNIT.repeat(100_000)}\n`)
  })

  scenario('a large argument arrives too', async (box) => {
    const server = await box.puppet(doing(({a}) => a))
    const stdin = 'é😀\r\n'.repeat(500_000)
    assert.ok(ok(await box.call(server, ['a@=-'], {stdin})).stdout === stdin)
  })

  scenario('a reader that leaves early ends the call quietly', async (box) => {
    const {child, done} = box.start(['call', 't', '-s', (await box.puppet(large)).target])
    child.stdout.once('data', () => child.stdout.destroy())
    assert.equal(ok(await done).stderr, '')
  })

  scenario('a full disk is an error', async function (box) {
    if (!existsSync('/dev/full')) this.skip()
    const run = await box.call(await box.puppet(doing(() => 'a')), [], {
      stdio: ['pipe', openSync('/dev/full', 'w'), 'pipe'],
    })
    failed(run, /Could not write the output: no space left/)
  })
})

describe('results on each transport', () => {
  onEach(inProcess, EVERY_WAY, 'text is byte-exact', async (box, serve) => {
    assert.ok(ok(await box.call(await serve(large), ['--raw'])).bytes.equals(Buffer.from(UNIT.repeat(100_000))))
  })

  onEach(inProcess, ['stdio', 'sse', 'http', 'http with JSON replies'], 'nesting has a limit', async (box, serve) => {
    const server = await serve(doing((_, peer) => peer.rawResult(`{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`)))
    failed(await box.call(server), /limit of 1000 levels\. The tool may have run/)
  })
})

describeInFull('the size limit', () => {
  /** Starts a message, and never ends it. */
  const endless = {
    async http(request, response, message) {
      if (request.method === 'GET') globalThis.stream = response
      if (message?.method !== 'tools/call') return false
      const type = request.headers['x-type']
      const stream = type ? response.writeHead(200, {'content-type': type}) : globalThis.stream
      stream.write(type === 'application/json' ? '{"a":"' : 'data: {"a":"')
      for (let count = 0; count < 258; count++) stream.write((globalThis.filler ??= Buffer.alloc(2 ** 20, 'x')))
      return true
    },
    ...doing(() => void process.stdout.write(Buffer.alloc(257 * 2 ** 20, 'x'))),
  }
  for (const [transport, type] of [['stdio'], ['sse'], ['http', 'text/event-stream'], ['http', 'application/json']])
    inProcess(`refuses a longer message without waiting for its end (${transport} ${type ?? ''})`, async (box) => {
      const server = await box.puppet(endless, transport)
      failed(await box.call(server, ['-t', '0', ...(type ? ['-H', `X-Type: ${type}`] : [])]), /limit of 256 MiB/)
    })
})
