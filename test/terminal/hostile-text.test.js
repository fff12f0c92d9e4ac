/* eslint-disable no-control-regex */
import assert from 'node:assert/strict'

import {bothWays} from '../support/both-ways.js'
import {needs} from '../support/processes.js'
import {failed, ok} from '../support/sandbox.js'
import {doing, onEach, REMOTE, taking} from '../support/transports.js'

const EVIL = 'A\x1b]52;c;aGk=\x07\x1b[2J\x9b2J\x1bP$q\x1b\\\b\x1b[32mZ'
const SECRET = 'hunter2hunter2'

bothWays('a server’s text stays text', (scenario) => {
  scenario('no control sequence but colour reaches a terminal', async function (box) {
    needs(this, 'script')
    const run = async ({how}, peer) => {
      const evil = process.env.EVIL
      console.error(evil)
      console.log(evil)
      peer.progress({message: evil, progress: 1})
      peer.notify('notifications/message', {data: evil, level: 'info', logger: evil})
      await peer.sleep(50)
      if (how === 'rpc') return peer.fail(-1, evil, evil)
      if (how === 'die') return peer.cut()
      const content = [
        {text: evil, type: 'text'},
        {mimeType: evil, type: evil, uri: evil},
        {resource: {text: evil}, type: 'resource'},
      ]
      return {content, isError: how === 'error', structuredContent: {[evil]: evil}}
    }
    const inputSchema = {properties: {[EVIL]: {default: EVIL, description: EVIL, enum: [EVIL]}}, required: [EVIL]}
    const server = await box.puppet({tools: [{name: 't', run}, {inputSchema, name: 'ask'}, {name: `${EVIL}other`}]})
    const LINES = [
      't a=1 -vv',
      't a=1 --json',
      't a=1 --structured',
      't how=error',
      't how=rpc',
      't how=die',
      'ask',
      'other',
    ]
    for (const line of LINES) {
      const terminal = box.terminal(['call', ...line.split(' '), '-s', server.target], {env: {EVIL}})
      if (line === 'ask') await terminal.answers(/required.*\): /, '')
      await terminal.exited()
      assert.match(terminal.text, /A\\u001b\]52/, line)
      // Ours: colour, and the clearing of a line for progress and for the line editor.
      const rest = terminal.raw.replace(/\x1b\[(?:[\d;]*m|K|\d+G|0J)/g, '')
      assert.doesNotMatch(rest, /[\x07\x08\x1b\x80-\x9f]/, line)
      if (line.endsWith('-vv')) assert.ok(terminal.raw.includes('\x1b[32mZ\x1b[0m'))
    }
  })

  scenario('credentials in env show neither in an error nor in -vv', async (box) => {
    const server = await box.puppet(
      doing((_, peer) => {
        console.error(`using ${process.env.API_TOKEN}`)
        return peer.sleep(50).then(() => peer.fail(-1, `bad ${process.env.API_TOKEN}`))
      }),
    )
    for (const [flags, env] of [[['-e', `API_TOKEN=${SECRET}`, '-vv']], [['--json'], {API_TOKEN: SECRET}]]) {
      const {stderr, stdout} = await box.call(server, flags, {env})
      assert.match(stderr, /using \*\*\*/)
      assert.doesNotMatch(stdout + stderr, /hunter2/)
    }
  })

  onEach(scenario, REMOTE, 'credentials in headers and URLs show neither', async (box, serve) => {
    const http = ({headers, url}, response, message) =>
      message?.method === 'tools/call' && response.writeHead(500).end(`${url} ${JSON.stringify(headers)}`)
    const server = await serve({...taking({}), http})
    const target = `${server.target.replace('//', `//me:${SECRET}1@`)}?key=${SECRET}2`
    for (const [tool, message] of [
      ['t', /HTTP 500[^]*\*\*\*/],
      ['absent', /no tool/],
    ]) {
      const {stderr} = failed(
        await box.run(['call', tool, '-s', target, '-H', `X-Api-Key: ${SECRET}3`, '-vv']),
        message,
      )
      assert.doesNotMatch(stderr, new RegExp(`hunter2|${btoa(`me:${SECRET}1`)}`))
    }
  })

  scenario('credentials follow neither a redirect nor an SSE endpoint to another origin', async (box) => {
    const other = await box.puppet(taking({}), 'http')
    const credentials = ['-H', `Authorization: Bearer ${SECRET}`, '-H', `X-Api-Key: ${SECRET}`]
    const http = new Function('_', 'response', `return response.writeHead(307, {location: '${other.target}'}).end()`)
    const moved = await box.puppet({http}, 'http')
    ok(await box.run(['list', '-s', moved.target, ...credentials]), /^t\(/)
    failed(await box.call(moved, credentials), /would carry your arguments to another origin/)
    assert.deepEqual(other.calls, [])
    assert.doesNotMatch(JSON.stringify(other.httpRequests), /mcp-session-id/)

    const announce = `response.writeHead(200, {'content-type': 'text/event-stream'}).write('event: endpoint\\ndata: ${other.target}\\n\\n')`
    const sse = await box.puppet({http: new Function('_', 'response', `${announce}; return true`)}, 'sse')
    failed(await box.call(sse, [...credentials, '--transport', 'sse']), /origin/)
    assert.doesNotMatch(JSON.stringify(other.httpRequests), /hunter2/)
  })
})
