import assert from 'node:assert/strict'
import {pbkdf2Sync} from 'node:crypto'
import {EventEmitter, once} from 'node:events'
import {existsSync, rmSync} from 'node:fs'
import {createServer} from 'node:net'
import {join} from 'node:path'
import {text} from 'node:stream/consumers'

import fc from 'fast-check'

import {parseJson} from '../../src/json/parse.ts'
import {connectTo} from '../../src/keep-alive/connect.ts'
import {forward} from '../../src/keep-alive/forward.ts'
import {acquireKept, withHandOver} from '../../src/keep-alive/hand-over.ts'
import {Keeper} from '../../src/keep-alive/keeper.ts'
import {readAddresses} from '../../src/keep-alive/queries.ts'
import {rewindable, rewound} from '../../src/keep-alive/rewind.ts'
import {hasShortcut, shortcutsFor} from '../../src/keep-alive/shortcuts.ts'
import {Wire} from '../../src/keep-alive/wire.ts'
import {abortable, deferred, settlesWithin} from '../../src/waiting.ts'
import {until} from '../support/processes.js'
import {fakeCaller, targetOf, usePlace} from './fakes.js'

describe('a command in the keep-alive process', () => {
  const place = usePlace()
  const started = []

  /** Starts a keeper in this process, whose one command is `run`. */
  async function serve(run) {
    const known = readAddresses(place.folder).map(({id}) => id)
    const stop = new AbortController()
    const done = new Keeper(place.folder, {}, () => run).serve(stop.signal).catch(() => {})
    const end = () => (stop.abort(), done)
    started.push(end)
    return {address: await until(() => readAddresses(place.folder).find(({id}) => !known.includes(id))), end}
  }
  afterEach(() => Promise.all(started.splice(0).map((end) => end())))
  const send = (address, caller = fakeCaller(), onStart = () => {}) => forward(address, {argv: [], caller, onStart})

  it('sees again what it had read before it moved, and repeats no warning', async () => {
    const run = async ({context}) => {
      context.warn('Once.')
      const read = (path) => text(context.caller.open(path))
      await context.stdout.line([await read('-'), await read('/dev/fd/63')].join())
      await context.stderr.flush()
      return 7
    }
    const original = fakeCaller({files: {'-': 'piped', '/dev/fd/63': ['substituted', '']}})
    const caller = rewindable(original)
    await caller.stderr.write('Warning: Once.\n')
    for (const path of ['-', '/dev/fd/63']) await text(caller.open(path))
    assert.equal(await send((await serve(run)).address, rewound(caller)), 7)
    assert.deepEqual([original.stdout.text, original.stderr.text], ['piped,substituted\n', 'Warning: Once.\n'])
  })

  it('moves to the process that keeps the server with an id', async () => {
    const [id, done] = [deferred(), deferred()]
    const find = (host) => acquireKept(host.context.env.ID, host).then((lease) => (lease ? 0 : 9))
    const {address} = await serve(async (host) => {
      const {connections, context} = host
      if (context.env.ID) return find(host)
      const target = targetOf({entry: {command: 'server'}}, {}, context)
      id.resolve((await connections.acquire(target, context, {seconds: 60})).kept.id)
      return done.promise
    })
    const holder = send(address, place.context().caller)
    for (const [ID, status] of [
      [await id.promise, 0],
      ['unknown', 9],
    ]) {
      const context = place.context({cwd: '/', env: {ID}})
      assert.equal(await withHandOver(find({context}), context, []), status)
    }
    done.resolve(0)
    await holder
  })

  it('can ask whether input is waiting', async () => {
    const {address} = await serve(async ({context}) => ((await context.caller.peekStdin()) === 'waiting' ? 5 : 0))
    assert.equal(await send(address, fakeCaller({files: {'-': '{}'}})), 5)
  })

  it('is told of one Ctrl-C, and not waited for after a second', async () => {
    const [told, released] = [deferred(), deferred()]
    const {address} = await serve(async ({context}) => {
      await abortable(released.promise, context.signal).catch(told.resolve)
      return released.promise
    })
    const status = send(address, undefined, (relay) =>
      setImmediate(() => (relay('SIGINT'), told.promise.then(() => relay('SIGINT')))),
    )
    assert.deepEqual([(await told.promise).code, await status], ['INTERRUPTED', 130])
    released.resolve(0)
  })

  it('is run only for a caller with the password, and sent only to a process with the proof', async () => {
    const {address} = await serve(async () => 3)
    assert.equal(await send({...address, password: 'guessed'}), undefined)
    assert.equal(await send({...address, proof: 'of the one that died'}), undefined)
    assert.equal(await send(address), 3)
  })

  it('is never sent to a process that has not answered', async () => {
    const frames = []
    const socket = join(place.folder, 'silent.sock')
    const silent = createServer((line) => (new Wire(line).onFrame = ({type}) => frames.push(type))).listen(socket)
    await once(silent, 'listening')
    assert.equal(await connectTo({pid: process.pid, socket}, {busyMs: 250, silentMs: 250}), 'silent')
    silent.close()
    assert.deepEqual(frames, ['hello'])
  })

  it('is waited for in a process that is computing, but only while that has a large message', async () => {
    const {address} = await serve(async () => 0)
    const socket = join(place.folder, 'silent.sock')
    const silent = createServer((line) => line.resume()).listen(socket)
    await once(silent, 'listening')
    const computing = setInterval(() => pbkdf2Sync('', '', 20_000, 32, 'sha256'), 20)
    const wait = () => connectTo({...address, socket}, {busyMs: Infinity, silentMs: 1000})
    try {
      assert.equal(await wait(), 'silent')
      parseJson(`"${'x'.repeat(30e6)}"`)
      const waiting = wait()
      assert.equal(await settlesWithin(waiting, 1500), false)
      rmSync(address.path)
      assert.equal(await waiting, 'silent')
    } finally {
      clearInterval(computing)
      silent.close()
    }
  })

  it('reaches a process that was too busy to greet it at once', async () => {
    const socket = join(place.folder, 'late.sock')
    const late = createServer((line) => {
      const wire = new Wire(line)
      wire.onFrame = ({type}) => {
        if (type === 'ping') for (const frame of [{proof: 'p', type: 'welcome'}, {type: 'pong'}]) wire.send(frame)
        if (type !== 'run') return
        wire.send({status: 4, type: 'exit'})
        line.end()
      }
    }).listen(socket)
    await once(late, 'listening')
    assert.equal(await send({pid: process.pid, proof: 'p', socket}).finally(() => late.close()), 4)
  })

  it('reaches a successor after the process whose socket was deleted has left', async () => {
    const first = await serve(async () => 1)
    rmSync(first.address.socket)
    const second = await serve(async () => 2)
    await first.end()
    assert.deepEqual([readAddresses(place.folder), existsSync(second.address.socket)], [[second.address], true])
    assert.equal(await send(second.address), 2)
  })
})

describe('frames', () => {
  it('arrive whole, however the bytes are cut', () => {
    const frames = fc.array(fc.tuple(fc.record({text: fc.string({unit: 'grapheme'})}), fc.uint8Array()))
    const holds = (sent, size) => {
      const [written, received] = [[], []]
      const socket = Object.assign(new EventEmitter(), {cork() {}, uncork() {}, write: (bytes) => written.push(bytes)})
      const wire = new Wire(socket)
      wire.onFrame = (header, body) => received.push([header.text, [...body]])
      for (const frame of sent) wire.send(...frame)
      const bytes = Buffer.concat(written)
      for (let at = 0; at < bytes.length; at += size) socket.emit('data', bytes.subarray(at, at + size))
      assert.deepEqual(
        received,
        sent.map(([header, body]) => [header.text, [...body]]),
      )
    }
    fc.assert(fc.property(frames, fc.integer({max: 40, min: 1}), holds), {seed: 1})
  })
})

describe('the launcher’s shortcut', () => {
  const line = (words, env = {}, cwd = '/work') => ({argv: words.split(' '), cwd, env})
  const shortcuts = [
    ...shortcutsFor(line('call t -s browser'), ['call'], true),
    ...shortcutsFor(line('prompts get p -s other'), ['prompts', 'get'], false),
  ]

  it('is taken by a command that was kept before and asks for it again', () => {
    for (const asking of [
      line('call t --keep-alive=5m'),
      line('call t --session job'),
      line('call t --detach'),
      line('prompts get q', {MCPCLI_KEEP_ALIVE: '60'}),
      line('prompts:get q', {MCPCLI_SESSION: 'job'}),
      line('call u --server=browser'),
      line('call u -sbrowser'),
      line('call u', {MCPCLI_SERVER: 'browser'}),
    ])
      assert.ok(hasShortcut(asking, shortcuts), asking.argv.join(' '))
  })

  it('is taken by no other', () => {
    for (const other of [
      line('call t -s other'),
      line('call t -s browser', {}, '/elsewhere'),
      line('call t -s browser --keep-alive 0s', {MCPCLI_KEEP_ALIVE: '60'}),
      line('call --help', {MCPCLI_KEEP_ALIVE: '60'}),
      line('check', {MCPCLI_KEEP_ALIVE: '60'}),
      line('prompts list', {MCPCLI_KEEP_ALIVE: '60'}),
    ])
      assert.ok(!hasShortcut(other, shortcuts), other.argv.join(' '))
  })
})
