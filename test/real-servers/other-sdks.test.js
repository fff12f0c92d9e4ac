import assert from 'node:assert/strict'
import {once} from 'node:events'
import {readFileSync} from 'node:fs'
import {createServer} from 'node:net'
import {join} from 'node:path'

import {join as commandLine} from 'shlex'

import {bothWays} from '../support/both-ways.js'
import {needs, until} from '../support/processes.js'
import {failed, json, ok, ROOT} from '../support/sandbox.js'

const fixture = (name) => join(ROOT, 'test', 'fixtures', name)
const official = (name) => join(ROOT, 'node_modules', '@modelcontextprotocol', name, 'dist', 'index.js')
const caller = (box, server) => (line) => box.run(['call', ...line.split(' '), '-s', server, '-t', '50'])

/** Starts a server that prints its port, and resolves to its origin. */
async function listening(box, [command, ...args]) {
  const {output} = box.launch(command, args)
  const printed = () => output().stdout + output().stderr
  const port = await until(
    () => /(?:loopback port |running on http:\/\/127\.0\.0\.1:)([1-9]\d*)\D/.exec(printed())?.[1],
    printed,
    50_000,
  )
  return `http://127.0.0.1:${port}`
}

bothWays('real servers', (scenario) => {
  for (const [mode, path] of [['stdio'], ['sse', '/sse'], ['streamableHttp', '/mcp']])
    scenario(`server-everything (${mode})`, async (box) => {
      const words = [process.execPath, '--require', fixture('loopback.cjs'), official('server-everything'), mode]
      const call = caller(box, path ? (await listening(box, words)) + path : commandLine(words))
      assert.equal(ok(await call('get-sum a=10 b=5'), /is 15\./).stderr, '')
      ok(await call('echo message=007é'), 'Echo: 007é\n')
      ok(await call('get-tiny-image --save out'), /^out\/image\.png$/m)
      assert.equal(readFileSync(join(box.cwd, 'out', 'image.png'), 'latin1').slice(1, 4), 'PNG')
      assert.equal(
        typeof json(await call('get-structured-content location=Chicago --structured')).temperature,
        'number',
      )
      assert.match(ok(await call('trigger-long-running-operation duration=0.3 steps=3')).stderr, /Progress: 1\/3/)
      failed(await call('get-sum a=ten b=5'), /number/)
    })

  scenario('server-filesystem', async (box) => {
    const call = caller(box, commandLine([process.execPath, official('server-filesystem'), '.']))
    const path = box.write('notes.txt', 'one\r\n2\r\né')
    ok(await call('read_text_file path=notes.txt --raw'), 'one\r\n2\r\né')
    const edit = 'edit_file path=notes.txt edits.0.oldText=2 edits.0.newText=3'
    failed(await call(`${edit} dry_run=true`), /Did you mean dryRun/)
    ok(await call(`${edit} dryRun=yes`), /^\+3$/m)
    assert.equal(readFileSync(path, 'utf8'), 'one\r\n2\r\né')
    ok(await call('write_file path=copy.txt content@=notes.txt'))
    assert.equal(readFileSync(join(box.cwd, 'copy.txt'), 'utf8'), 'one\r\n2\r\né')
    failed(await call('read_text_file path=absent.txt'), /no such file/)
  })

  for (const mode of ['stdio', 'http'])
    scenario(`a modern-only server (${mode})`, async (box) => {
      const words = [process.execPath, fixture('modern-only.js'), mode]
      const call = caller(box, mode === 'http' ? await listening(box, words) : commandLine(words))
      const run = await call('order count=08 region=Zürich')
      assert.deepEqual([json(run), run.stderr], [{count: 8, region: 'Zürich'}, ''])
      failed(await call('order count=1 region=a --protocol 2025-11-25'), /[Uu]nsupported protocol version/)
    })

  for (const [mode, path] of [['stdio'], ['sse', '/sse'], ['http', '/mcp']])
    scenario(`FastMCP (${mode})`, async function (box) {
      this.timeout(180_000)
      Object.assign(box.env, {FASTMCP_CHECK_FOR_UPDATES: 'off', PYTHONDONTWRITEBYTECODE: '1'})
      const words = [needs(this, 'fastmcp'), 'run', fixture('fastmcp_server.py'), '--transport', mode]
      const onLoopback = [...words, '--host', '127.0.0.1', '--port', String(await freePort())]
      const call = caller(box, path ? (await listening(box, onLoopback)) + path : commandLine(words))
      const run = await call(
        'ship id=9007199254740993 to.city=Oslo to.zip=0150 tags[]=1 limit=null urgent=yes --structured',
      )
      assert.match(run.stdout, /"next": 9007199254740994,/)
      const {limit, tags, to, urgent} = json(run)
      assert.deepEqual([limit, tags, to, urgent, run.stderr], [null, ['1'], {city: 'Oslo', zip: '0150'}, true, ''])
      failed(await call('ship to.city=Oslo'), /arguments: id, to\.zip/)
      failed(await call('divide a=1 b=0'), /division by zero/)
    })
})

/** For a server that takes port 0 to mean its default. */
async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const {port} = server.address()
  await once(server.close(), 'close')
  return port
}
