import assert from 'node:assert/strict'
import {once} from 'node:events'
import {appendFileSync, mkdirSync, readdirSync, renameSync, utimesSync, writeFileSync} from 'node:fs'
import {createServer} from 'node:net'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'

import {FRESH, freshConnections} from '../../src/keep-alive/keeping.ts'
import {readMarks, tidyMarks} from '../../src/keep-alive/marks.ts'
import {Pool} from '../../src/keep-alive/pool.ts'
import {choose} from '../../src/keep-alive/stop.ts'
import {until} from '../support/processes.js'
import {targetOf, usePlace} from './fakes.js'

describe('the pool of kept servers', () => {
  const place = usePlace()
  const SERVER = {entry: {args: ['server.js', 'data.db'], command: 'serve'}}
  let listener, pool

  const open = (target) => ({
    async close() {
      this.failure ??= new Error('Closed.')
      await sleep(5)
      this.hasEnded = true
    },
    hasOpened: true,
    target,
  })

  beforeEach(async () => {
    const socket = join(place.folder, 'keeper.sock')
    await once((listener = createServer((caller) => caller.destroy()).listen(socket)), 'listening')
    pool = new Pool({folder: place.folder, makeWayElsewhere: async () => [], onRemove() {}, open, socket, traits: {}})
  })
  afterEach(async () => {
    await pool.stop()
    listener.close()
  })

  /** Resolves to a lease, and what its caller was told. */
  async function take(keeping = {seconds: 60}, {from = pool, server = SERVER, ...caller} = {}) {
    const context = place.context(caller)
    const lease = await from.acquire(targetOf(server, {}, context), context, keeping)
    await context.stderr.flush()
    return {...lease, told: context.caller.stderr.text}
  }
  const use = async (...args) => take(...args).then(async (lease) => (await lease.release(), lease))
  const forget = async (caller) =>
    (await use({askedBy: 'nobody', seconds: 0}, {...caller, from: freshConnections})).told
  const edit = (name) => appendFileSync(join(place.root, name), 'more')

  it('gives calls that race one server', async () => {
    const leases = await Promise.all(Array.from({length: 8}, () => take()))
    assert.equal(new Set(leases.map(({connection}) => connection)).size, 1)
    assert.deepEqual([pool.list()[0].active, leases.map(({told}) => told).join('')], [8, ''])
  })

  it('renews a connection’s secrets from what its latest caller’s commands printed', async () => {
    const entryWith = (key) => ({headers: {A: key, B: 'fixed'}, oauth: {clientSecret: key}, url: 'https://a.example'})
    const printing = (key) => ({server: {entry: entryWith(key), identity: entryWith('${cmd:vault}')}})
    const {server} = (await use(undefined, printing('old'))).connection.target
    await use(undefined, printing('new'))
    assert.deepEqual([await server.refreshHeaders(), server.entry.oauth], [{A: 'new'}, {clientSecret: 'new'}])
  })

  it('keeps a server until the latest end that was asked for', async () => {
    const {connection} = await use({seconds: 60})
    await use({seconds: 0.001})
    await sleep(20)
    assert.deepEqual([connection.failure, pool.list()[0].commands], [undefined, 2])
  })

  it('keeps no server that never opened, and says nothing of it later', async () => {
    const lease = await take()
    lease.connection.hasOpened = false
    await lease.release()
    assert.deepEqual([pool.isEmpty, (await use()).told], [true, ''])
  })

  it('says what made a second copy start, unless that was a session’s name', async () => {
    await use()
    assert.match((await use(undefined, {env: {TOKEN: 'new'}})).told, /second copy of mine.* in the variable TOKEN\./)
    assert.equal((await use({seconds: 60, session: 'job'})).told, '')
    await pool.stop(pool.list().flatMap(({id, session}) => (session ? [] : id)))
    assert.match((await use()).told, /second copy.* in the session\./)
  })

  it('takes a folder that was made again for another', async () => {
    const cwd = join(place.root, 'work')
    mkdirSync(cwd)
    await use(undefined, {cwd})
    renameSync(cwd, `${cwd}-old`)
    mkdirSync(cwd)
    assert.match((await use(undefined, {cwd})).told, /in the working folder\./)
  })

  it('shares a server between callers with different guards, and passes on neither’s', async () => {
    const {connection} = await use(undefined, {env: {MCPCLI_READ_ONLY: '1'}})
    assert.deepEqual([(await use()).connection === connection, connection.target.server.entry.env], [true, place.env])
  })

  it('renews headers through the latest caller', async () => {
    const caller = (name) => ({server: {entry: {url: 'https://example.com'}, refreshHeaders: async () => ({name})}})
    const {connection} = await use(undefined, caller('first'))
    await use(undefined, caller('second'))
    assert.deepEqual(await connection.target.server.refreshHeaders(), {name: 'second'})
  })

  describe('after an edit', () => {
    it('ends the idle copy before anyone gets the new one', async () => {
      const old = await use()
      edit('data.db')
      assert.equal((await use()).connection, old.connection)
      edit('server.js')
      const hasEnded = () => take().then(({told}) => [old.connection.hasEnded, /program has changed/.test(told)])
      assert.deepEqual((await Promise.all([hasEnded(), hasEnded()])).flat(), [true, true, true, false])
    })

    it('notices a program on the PATH, also in a session that has left the folder', async () => {
      writeFileSync(join(place.root, 'serve'), '', {mode: 0o755})
      const keeping = {seconds: 60, session: 'job'}
      const old = await use(keeping, {env: {PATH: place.root}})
      assert.equal((await use(keeping, {cwd: '/'})).connection, old.connection)
      edit('serve')
      assert.match((await use(keeping, {cwd: '/'})).told, /program has changed/)
    })

    it('leaves a copy that is in use until its command is over', async () => {
      const old = await take()
      edit('server.js')
      assert.match((await use()).told, /second copy.* in the script file\./)
      assert.equal(old.connection.failure, undefined)
      await old.release()
      assert.deepEqual([old.connection.hasEnded, pool.list().length], [true, 1])
    })
  })

  describe('a restart', () => {
    it('is refused while another command or a task needs the server', async () => {
      const [shell, other] = [await take(), await take()]
      await assert.rejects(shell.release(true), {hint: /sessions stop \w{8}$/, message: /another command/})
      other.kept.hold('task', 60)
      await other.release()
      await assert.rejects(shell.release(true), {message: /a task/})
      other.kept.hold('task', 0)
      await shell.release(true)
      assert.deepEqual([shell.connection.hasEnded, (await use()).told], [true, ''])
    })

    it('goes ahead when the server has died', async () => {
      const [shell] = [await take(), await take()]
      shell.connection.failure = new Error('The server exited.')
      await shell.release(true)
      assert.notEqual((await use()).connection, shell.connection)
    })
  })

  describe('for a task', () => {
    const FOR_TASK = {askedBy: 'task', seconds: 0}

    it('holds a server, through an edit too, and finds it by its id', async () => {
      const {connection, kept, release} = await take(FOR_TASK)
      kept.hold('task', 60)
      await release()
      edit('server.js')
      await use()
      const again = pool.acquireById(kept.id)
      assert.deepEqual([again.connection === connection, again.kept.target.server.name], [true, 'mine'])
      again.kept.hold('task', 0)
      await again.release()
      assert.equal(pool.acquireById(kept.id), undefined)
    })

    it('ends a server that is not held, and says nothing of it later', async () => {
      await use(FOR_TASK)
      await until(() => pool.isEmpty)
      assert.equal(await forget(), '')
    })
  })

  describe('says once that state is gone', () => {
    const expire = () => use({seconds: 0.001}).then(() => until(() => pool.isEmpty))

    it('after the idle time, to the callers that it was kept for', async () => {
      await expire()
      assert.equal((await use(undefined, {cwd: '/'})).told, '')
      assert.match(await forget(), /mine is started again, and its state is gone\. Its idle time/)
      assert.equal(await forget(), '')
    })

    it('after the server’s death', async () => {
      ;(await use()).connection.failure = new Error('The server exited.')
      assert.match((await use()).told, /state is gone\. The server exited\./)
      assert.equal((await use()).told, '')
    })

    it('after the death of the keep-alive process', async () => {
      await use()
      listener.close()
      assert.match(await forget(), /state is gone\. The keep-alive process had ended\./)
      assert.equal(await forget(), '')
    })

    it('when a command forgets to ask, and again after the next that does ask', async () => {
      await use()
      assert.match(await forget(), /without the state of its kept copy.*--keep-alive/)
      assert.equal(await forget(), '')
      await use()
      assert.equal(await forget({cwd: '/'}), '')
      assert.match(await forget(), /kept copy/)
    })

    it('when a command forgets its session', async () => {
      await use({seconds: 60, session: 'my job'})
      assert.match(await forget({cwd: '/'}), /add --session 'my job'/)
    })

    it('but not after a stop, under --keep-alive 0, or days later', async () => {
      await use()
      assert.equal((await use(FRESH)).told, '')
      await pool.stop()
      assert.deepEqual(readdirSync(place.folder), ['keeper.sock'])
      await expire()
      utimesSync(readMarks(place.folder)[0].path, 0, 0)
      await tidyMarks(place.folder)
      assert.deepEqual([readMarks(place.folder), await forget()], [[], ''])
    })
  })
})

describe('what sessions stop takes', () => {
  const LABELS = [
    {config: '/own.json', cwd: '/a', id: 'local-a', server: 'web', startedIn: '/a'},
    {config: '/own.json', cwd: '/b', id: 'local-b', server: 'web', startedIn: '/b'},
    {config: '/own.json', cwd: '/a', id: 'named', server: 'web', session: 'job', startedIn: '/a'},
    {config: '/own.json', id: 'remote', server: 'api', session: 'job', startedIn: '/a'},
    {config: '/a/.mcp.json', id: 'project-a', server: 'db', startedIn: '/a'},
    {config: '/b/.mcp.json', id: 'project-b', server: 'db', startedIn: '/b'},
  ]
  const chosen = async (word, cwd, located, session) =>
    (await choose(word, LABELS, {cwd, locate: async () => located, session})).map(({id}) => id)

  it('is an id or a session, from any folder', async () => {
    assert.deepEqual([await chosen('local-b', '/'), await chosen('job', '/')], [['local-b'], ['named', 'remote']])
  })

  it('is a server, for the copies that this folder would reach', async () => {
    assert.deepEqual(await chosen('web', '/a', {config: '/own.json', cwd: '/a'}), ['local-a'])
    assert.deepEqual(await chosen('web', '/c', {config: '/own.json', cwd: '/c'}), [])
    assert.deepEqual(await chosen('web', '/c', {config: '/own.json', cwd: '/c'}, 'job'), ['named'])
    assert.deepEqual(await chosen('db', '/b/src', {config: '/b/.mcp.json'}), ['project-b'])
  })
})
