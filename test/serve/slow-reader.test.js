import assert from 'node:assert/strict'
import {once} from 'node:events'
import {createServer} from 'node:http'

import {open} from '../../src/servers/open.ts'
import {BUILT_IN} from '../../src/transports/registry.ts'
import {deferred, sleep} from '../../src/waiting.ts'
import {until} from '../support/processes.js'

const NEWS = JSON.stringify({jsonrpc: '2.0', method: 'acme/news', params: {text: 'x'.repeat(10_000)}})
const flooding = (count, then = '') => ({
  args: [
    '-e',
    `process.stdout.write(${JSON.stringify(`${NEWS}\n`)}.repeat(${count}), () => {${then}}); process.stdin.resume()`,
  ],
  command: process.execPath,
})

/** The reader of this transport is behind from the first message until `catchUp`. */
async function behind(name, entry, use) {
  const transports = BUILT_IN.filter(({declaration}) => declaration.name === name)
  const connection = open({bridged: {capabilities: {}}, env: {}, server: {entry, name}, transports})
  const {promise, resolve: catchUp} = deferred()
  const heard = []
  let backlog = promise.then(() => (backlog = undefined))
  connection.join({backlog: () => (heard.length > 0 ? backlog : undefined), caller: {}, serverName: name})
  const transport = await connection.endpoint.transports[0].create()
  transport.onmessage = (message) => heard.push(message)
  try {
    await transport.start()
    transport.send({id: 1, jsonrpc: '2.0', method: 'acme/flood'}).catch(() => {})
    await use(heard, catchUp)
  } finally {
    await transport.close()
    await connection.close()
  }
}

async function waitsAndLosesNothing(heard, catchUp) {
  await until(() => heard.length > 0)
  await sleep(100)
  assert.ok(heard.length < 100, `${heard.length} messages were read`)
  catchUp()
  await until(() => heard.length === 200)
}

describe('the server of a bridge whose client is behind', () => {
  it('is not read on stdio until the client has caught up', () => behind('stdio', flooding(200), waitsAndLosesNothing))

  it('is not read on HTTP until then', async () => {
    const server = createServer((_, response) =>
      response.writeHead(200, {'content-type': 'text/event-stream'}).write(`data: ${NEWS}\n\n`.repeat(200)),
    )
    await once(server.listen(0, '127.0.0.1'), 'listening')
    try {
      await behind('http', {url: `http://127.0.0.1:${server.address().port}/mcp`}, waitsAndLosesNothing)
    } finally {
      server.close().closeAllConnections()
    }
  })

  it('has its last messages read when it exits', async function () {
    // Its output must fit in the pipe.
    if (process.platform !== 'linux') this.skip()
    await behind('stdio', flooding(15, 'process.exit()'), (heard) => until(() => heard.length === 15))
  })
})
