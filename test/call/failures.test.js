import assert from 'node:assert/strict'
import {once} from 'node:events'
import {readFileSync} from 'node:fs'
import {createServer} from 'node:https'
import {join} from 'node:path'

import {needs, until} from '../support/processes.js'
import {failed, ok} from '../support/sandbox.js'
import {doing, EVERY_WAY, onEach, STREAMING} from '../support/transports.js'
import {inProcess, onAllAtOnce} from './in-process.js'

// With no timeout, a failure that is not noticed at once hangs the test.
const NO_TIMEOUT = ['-t', '0']

describe('failures name their cause', () => {
  inProcess('a server that dies: its status or signal, and its last words', async (box) => {
    const call = (script) => box.call({target: `sh -c '${script}'`}, NO_TIMEOUT)
    const early = failed(await call('printf "KEY is not set" >&2; exit 3'), /exited with status 3[^]*KEY is not set/)
    assert.doesNotMatch(early.stderr, /may have run/)
    failed(await call('kill -9 $$'), /killed by SIGKILL/)
    failed(await call('echo "usage: serve DIR"'), /status 0[^]*usage: serve DIR/)
    const [closed, orphaned] = await Promise.all([call('exec >&-; cat >/dev/null'), call('sleep 20 & exit 4')])
    failed(closed, /closed its stdout/)
    failed(orphaned, /status 4/)
  })

  inProcess('a missing program, folder or interpreter, and a file that is no program', async (box) => {
    failed(await box.call({target: 'no-such-program --flag'}), /program "no-such-program" was not found/)
    failed(await box.call({target: box.write('plain', 'x')}), /not an executable file/)
    for (const target of ['localhost:8080/mcp', 'example.com/mcp'])
      failed(await box.call({target}), /URL with no scheme/)
    const inDeletedFolder = ['-c', 'mkdir gone; cd gone; rmdir ../gone; exec node "$0" list -s demo', box.executable]
    failed(await box.launch('/bin/sh', inDeletedFolder).done, /working folder does not exist/)
    failed(await box.call({target: './plain/below --flag'}), /program ".*below" was not found/)
    failed(await box.call({target: box.write('odd', '#!/no/such\n', 0o755)}), /interpreter .* was not found/)
    for (const cwd of ['/no/such/folder', join(box.cwd, 'plain')]) {
      const config = box.write('servers.json', {mcpServers: {s: {command: 'sh', cwd}}})
      failed(await box.call({target: 's'}, ['-c', config]), /working folder does not exist/)
    }
  })

  inProcess('a bad certificate, and a refused connection', async function (box) {
    needs(this, 'openssl')
    const words =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost -keyout key -out cert'
    ok(await box.launch('openssl', words.split(' ')).done)
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(box.cwd, name)))
    const server = createServer({cert, key}).listen(0, '127.0.0.1').unref()
    await once(server, 'listening')
    const target = `https://127.0.0.1:${server.address().port}/mcp`
    failed(await box.call({target}), /certificate is not trusted/)
    await once(server.close(), 'close')
    for (const flags of [[], ['--transport', 'sse']]) failed(await box.call({target}, flags), /connection was refused/)
  })

  inProcess('an HTTP status, which a failed fallback to SSE does not hide', async (box) => {
    const http = ({headers, method}, response) =>
      method === 'GET'
        ? response.writeHead(418).end()
        : response.writeHead(Number(headers['x-status']), {'retry-after': 600}).end('Wrong tenant')
    const server = await box.puppet({http}, 'http')
    const statuses = [400, 403, 404, 429, 500, 502]
    const runs = await Promise.all(statuses.map((status) => box.call(server, ['-H', `X-Status: ${status}`])))
    for (const [index, run] of runs.entries())
      failed(run, new RegExp(`^Error: .*HTTP ${statuses[index]}[^]*Wrong tenant`))
    failed(await box.call(server, ['-H', 'X-Status: 200']), /holds no JSON-RPC reply/)
  })

  onEach(inProcess, EVERY_WAY, 'a cut fails the call at once, and it is not sent again', async (box, serve) => {
    const server = await serve(doing((_, peer) => peer.cut()))
    const run = await box.call(server, [...NO_TIMEOUT, '--json'])
    assert.match(run.stderr, /(status 7|was cut|was lost).* The tool may have run/)
    assert.deepEqual([run.status, JSON.parse(run.stdout).error.mayHaveRun, server.calls.length], [1, true, 1])
  })

  inProcess('so does a body that ends early, a reply to something else, or a 5xx', async (box) => {
    const http = ({headers}, response, message) => {
      if (message?.method !== 'tools/call') return false
      const head = (type, more) => response.writeHead(200, {'content-type': type, ...more})
      const ways = {
        stream: () => head('text/event-stream').end('data: {"jsonrpc":"2.0","id":'),
        json: () => head('application/json', {'content-length': 2e6}).write('{"a', () => response.destroy()),
        other: () => head('application/json').end('{"jsonrpc":"2.0","id":999,"result":{}}'),
        status: () => response.writeHead(502).end(),
      }
      ways[headers['x-way']]()
      return true
    }
    const server = await box.puppet(
      doing(() => '', {http}),
      'http',
    )
    for (const way of ['stream', 'json', 'other', 'status'])
      failed(await box.call(server, [...NO_TIMEOUT, '-H', `X-Way: ${way}`]), /may have run/)
    assert.equal(server.httpRequests.filter(({rpc}) => rpc === 'tools/call').length, 4)
  })

  onEach(
    inProcess,
    ['stdio', 'sse', 'http', 'http with JSON replies'],
    'so does a reply that is no JSON',
    async (box, serve) => {
      const server = await serve(doing((_, peer) => peer.rawResult('{"structuredContent":{"mean":NaN}}')))
      failed(await box.call(server, NO_TIMEOUT), /reply is not valid JSON.*may have run/)
    },
  )

  inProcess('a stream that the server offers to resume is resumed', async (box) => {
    const http = ({headers}, response, message) => {
      const place = headers['last-event-id']
      if (message?.method !== 'tools/call' && !place) return false
      if (place && headers['x-gone']) return response.writeHead(404).end()
      response.writeHead(200, {'content-type': 'text/event-stream'})
      if (!place) return response.end(`id: ${message.id}\nretry: 10\ndata:\n\n`)
      return response.end(
        `data: {"jsonrpc":"2.0","id":${place},"result":{"content":[{"type":"text","text":"hello"}]}}\n\n`,
      )
    }
    const server = await box.puppet(
      doing(() => '', {http}),
      'http',
    )
    ok(await box.call(server, NO_TIMEOUT), 'hello\n')
    failed(await box.call(server, [...NO_TIMEOUT, '-H', 'X-Gone: 1']), /was cut.*may have run/)
    assert.equal(server.httpRequests.filter(({rpc}) => rpc === 'tools/call').length, 2)
  })

  onAllAtOnce(STREAMING, 'a timeout that is given is hard, and cancels the call', async (box, serve, way) => {
    const http = (_, response, message) => void (message?.method === 'tools/call' && (globalThis.response = response))
    const run = async (_, peer) => {
      globalThis.response?.on('close', () => peer.record({closed: true}))
      for (let progress = 0; ; await peer.sleep(100)) peer.progress({progress: progress++})
    }
    const server = await serve(doing(run, {http, start: () => process.stdin.on('end', process.exit)}))
    failed(await box.call(server, ['-t', '2']), /Timed out after 2 s.*may have run[^]*--timeout/)
    // Under 2026-07-28, closing a request's stream is how HTTP cancels it.
    if (way === 'modern http') await until(() => server.journal.some(({closed}) => closed))
    else
      assert.equal(
        (await until(() => server.received('notifications/cancelled')[0])).params.requestId,
        server.calls[0].id,
      )
  })

  inProcess('a server that never answers times out, with its last words', async (box) => {
    const target = `sh -c 'echo "waiting for a lock" >&2; cat >/dev/null'`
    failed(await box.call({target}, ['-t', '0.5']), /Timed out .* handshake[^]*waiting for a lock/)
    failed(await box.call(await box.puppet({http: () => true}, 'http'), ['-t', '0.1']), /Timed out .* handshake/)
  })

  inProcess('what a server printed in place of an answer is shown, and no earlier noise', async (box) => {
    const stuckAfter = (script) => box.call({target: `sh -c '${script}; cat >/dev/null'`}, ['-t', '1'])
    const [notice, prompt] = await Promise.all([stuckAfter('echo Log in first'), stuckAfter('printf Password:')])
    failed(notice, /Timed out[^]*On stdout.*\n {2}Log in first/)
    failed(prompt, /Timed out[^]*no newline after it: Password:/)

    const run = (_, peer) => (peer.raw('Traceback: no such key'), peer.cut())
    const dying = await box.puppet(doing(run, {start: () => console.log('banner')}))
    assert.doesNotMatch(failed(await box.call(dying), /status 7[^]*On stdout.*\n {2}Traceback/).stderr, /banner/)
  })
})
