import assert from 'node:assert/strict'
import {chmodSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync} from 'node:fs'
import {dirname} from 'node:path'

import {sendRequest} from '../../src/mcp/request.ts'
import {RecordingFile} from '../../src/recording/file.ts'
import {serverLabel} from '../../src/recording/server-label.ts'
import {Secrets} from '../../src/text/secrets.ts'
import {deferred, sleep} from '../../src/waiting.ts'
import {FORM, never, said, serve, turn} from '../mcp/in-memory.js'
import {until} from '../support/processes.js'
import {called, newPath, recordOn, replay} from './in-memory.js'

const summary = ({lines}) => lines().map(({direction, method}) => `${direction} ${method ?? 'answer'}`)
const accepting = (name) => ({onElicit: async () => ({action: 'accept', content: {name}})})

describe('the recorder', () => {
  it('writes each message once, and a call before the server has it', async () => {
    const server = serve({on: {'tools/call': () => said(user.lines().at(-1).message.params.arguments.a)}})
    const user = recordOn(server)
    assert.deepEqual((await user.callTool('t', {a: 'seen'})).result, said('seen'))
    assert.deepEqual(summary(user), [
      'sent initialize',
      'received initialize',
      'sent notifications/initialized',
      'sent tools/list',
      'received tools/list',
      'sent tools/call',
      'received tools/call',
    ])
  })

  it('sends no call that it cannot write', async () => {
    const server = serve()
    const user = recordOn(server)
    await assert.rejects(user.callTool('t', {}, {onChecked: () => (user.tape.isFull = true)}), /disk is full/)
    assert.deepEqual(server.sent('tools/call'), [])
  })

  it('loses no result and holds back no cancellation when the disk fills up', async () => {
    const stop = new AbortController()
    const run = ({arguments: {hangs}}) => ((user.tape.isFull = true), hangs ? (stop.abort(), never()) : said('done'))
    const server = serve({on: {'tools/call': run}})
    const user = recordOn(server)
    assert.deepEqual((await user.callTool('t')).result, said('done'))
    user.tape.isFull = false
    await assert.rejects(user.callTool('t', {hangs: true}, {signal: stop.signal}))
    await until(() => server.sent('notifications/cancelled').length === 1)
    assert.deepEqual(user.warnings, ['The disk is full. A message is missing from it.'])
  })

  it('writes a refused call once, with its arguments, also when the list is fetched again for it', async () => {
    const server = serve()
    const user = recordOn(server, {filter: {denied: ['t']}})
    await assert.rejects(user.callTool('t', {n: 1}), {code: 'UNKNOWN_TOOL'})
    server.connection.tools.list.fetchedAt -= 5000
    await assert.rejects(user.callTool('t', {n: 2}, {reusesList: true}), {code: 'UNKNOWN_TOOL'})
    const refused = user.lines().filter(({direction}) => direction === 'refused')
    assert.deepEqual(
      refused.map(({message}) => message.params.arguments),
      [{n: 1}, {n: 2}],
    )
  })

  it('writes a call that read-only refuses because the list failed', async () => {
    const server = serve({on: {'tools/list': (_, peer) => peer.fail(-32603, 'cannot list')}})
    const user = recordOn(server, {filter: {isReadOnly: true}})
    await assert.rejects(user.callTool('t', {n: 1}), {code: 'RPC_ERROR', message: /cannot list/})
    const {direction, message} = user.lines().at(-1)
    assert.deepEqual([direction, message.params], ['refused', {arguments: {n: 1}, name: 't'}])
  })

  it('gives a file that was rotated the handshake and the tools again, so that it can be replayed', async () => {
    for (const isModern of [false, true]) {
      const path = newPath()
      const user = recordOn(serve({isModern}), {file: new RecordingFile(path)})
      // As a bridge's client does, which leaves the connection no list.
      const send = (method, params) => sendRequest(user.call(), method, params)
      await send('tools/list', {})
      for (const rotate of [() => renameSync(path, newPath()), () => rmSync(path), () => truncateSync(path)]) {
        rotate()
        await send('tools/call', {arguments: {n: 1}, name: 't'})
        const client = replay(readFileSync(path))
        assert.equal(await client.text({n: 1}), '{"n":1}')
        assert.deepEqual((await client.request('tools/list', {})).tools, [{name: 't'}])
      }
    }
  })

  it('warns once of a message that holds a credential, and leaves it as it is', async () => {
    const user = recordOn(serve())
    user.context.secrets.add('s3cret-value')
    await user.callTool('t', {example: 'postgres://user:password@host/db'})
    assert.deepEqual(user.warnings, [])
    await user.callTool('t', {a: 's3cret-value'})
    assert.equal(user.warnings.length, 1)
    assert.match(user.tape.at(-1), /s3cret-value/)
  })

  describe('on a kept server', () => {
    for (const isModern of [false, true])
      it(`adds the handshake and the list that came before (${isModern ? 'modern' : 'legacy'})`, async () => {
        const server = serve({isModern})
        await server.join().callTool('t', {by: 'another'})
        const user = recordOn(server, {isShared: true})
        await user.callTool('t', {by: 'me'}, {reusesList: true})
        const greeting = isModern ? 'server/discover' : 'initialize'
        assert.deepEqual(summary(user).slice(0, 3), [`earlier ${greeting}`, 'earlier tools/list', 'sent tools/call'])
        assert.equal(await replay(user.tape).text({by: 'me'}), '{"by":"me"}')
      })

    it('holds its own questions, answers and log, and nothing of another caller', async () => {
      const late = deferred()
      async function run({_meta, arguments: {who}}, peer) {
        peer.notify('notifications/message', {data: `log of ${who}`, level: 'info'})
        const {content} = await peer.ask('elicitation/create', {...FORM, message: `to ${who}`})
        if (who === 'me') return said(content.name)
        await late.promise
        peer.notify('notifications/progress', {message: who, progress: 1, progressToken: _meta.progressToken})
        peer.notify('notifications/tasks/status', {status: 'working', taskId: `task of ${who}`})
        return said(content.name)
      }
      const server = serve({on: {'tools/call': run}})
      const [user, other] = [recordOn(server, {isShared: true}), server.join()]
      await user.callTool('t', {who: 'me'}, accepting('my answer'))
      const stop = new AbortController()
      const calling = other.callTool('t', {who: 'stranger'}, {...accepting('stranger’s answer'), signal: stop.signal})
      await until(() => server.received.some(({result}) => result?.content.name.startsWith('stranger')))
      stop.abort()
      await assert.rejects(calling)
      server.connection.requesters.delete(other.requester)
      late.resolve()
      await sleep(5).then(turn)

      assert.match(user.tape.join(''), /log of me[^]*to me[^]*my answer/)
      assert.doesNotMatch(user.tape.join(''), /stranger|cancelled/)
    })

    it('holds the answer to an earlier question only if nobody else can have given it', async () => {
      for (const isAlone of [true, false]) {
        let answered
        const run = (_, peer) => ((answered = peer.ask('elicitation/create', FORM)), said('started'))
        const server = serve({on: {'tools/call': run}})
        const [starter, answer] = [server.join(), deferred()]
        await starter.callTool('t', {}, {onElicit: () => answer.promise})
        if (isAlone) server.connection.requesters.delete(starter.requester)
        const user = recordOn(server, {isShared: true})
        answer.resolve({action: 'accept', content: {name: 'Ada'}})
        await answered
        assert.equal(user.tape.join('').includes('Ada'), isAlone)
      }
    })

    it('holds the news of its own task and of the resource that it watches', async () => {
      let notify
      const on = {
        'resources/subscribe': () => ({}),
        'tools/call': (_, peer) => (({notify} = peer), {task: {taskId: 'mine'}}),
      }
      const server = serve({on})
      const user = recordOn(server, {isShared: true})
      server.join()
      const channel = await user.call().connect()
      const sending = {owner: user.call(), signal: new AbortController().signal}
      await channel.request('resources/subscribe', {uri: 'x://mine'}, sending)
      await channel.request('tools/call', {_meta: {progressToken: 'mine too'}, name: 't', task: {}}, sending)
      const before = user.tape.length
      for (const whose of ['mine', 'theirs']) {
        notify('notifications/tasks/status', {taskId: whose})
        notify('notifications/progress', {progress: 1, progressToken: `${whose} too`})
        notify('notifications/resources/updated', {uri: `x://${whose}`})
      }
      await turn()
      assert.deepEqual(
        user.tape.slice(before).map((text) => /mine|theirs/.exec(text)[0]),
        ['mine', 'mine', 'mine'],
      )
    })
  })
})

describe('a recording’s file', () => {
  const LINE = called(1, {})
  const existing = (content, mode = 0o644) => {
    const path = newPath()
    writeFileSync(path, content)
    chmodSync(path, mode)
    return path
  }

  it('is private, whether it is new, was readable by others, or was removed meanwhile', () => {
    for (const path of [newPath(), existing(''), existing(LINE, 0o666)]) {
      const file = new RecordingFile(path)
      file.prepare()
      assert.equal(statSync(path).mode & 0o777, 0o600)
      rmSync(path)
      file.append([LINE])
      assert.deepEqual([readFileSync(path, 'utf8'), statSync(path).mode & 0o777], [LINE, 0o600])
    }
  })

  it('starts a new line after one that was cut short', () => {
    for (const cut of [LINE.slice(0, 90), `${LINE}{"mcp`]) {
      const path = existing(cut)
      new RecordingFile(path).append([LINE])
      assert.equal(readFileSync(path, 'utf8'), `${cut}\n${LINE}`)
    }
  })

  it('leaves any other file as it is', () => {
    const utf16 = Buffer.from(`\uFEFF${LINE}`, 'utf16le')
    for (const content of ['{"tool":"t"}\n', '{\n  "mcpServers": {}\n}\n', '{', 'export A=1\n', '\n', utf16]) {
      const path = existing(content)
      assert.throws(() => new RecordingFile(path).append([LINE]), /something other than a recording/, String(content))
      assert.deepEqual([readFileSync(path), statSync(path).mode & 0o777], [Buffer.from(content), 0o644])
    }
  })

  it('says why it cannot be written', () => {
    const [path, link] = [newPath(), newPath()]
    symlinkSync(path, link)
    const refusal = (message) => ({code: 'WRITE_FAILED', message})
    assert.throws(() => new RecordingFile(`${path}/x.jsonl`).prepare(), refusal(/no such file or directory/))
    assert.throws(() => new RecordingFile(dirname(path)).prepare(), refusal(/directory/))
    assert.throws(() => new RecordingFile(link, false).prepare(), refusal(/link/))
  })
})

describe('a recording’s name for its server', () => {
  const label = (entry) => serverLabel({entry, isKnown: false, name: 'as typed'}, new Secrets())

  it('has no credential of a URL', () => {
    assert.equal(label({url: 'https://ada:p@w@example.com/mcp?key=abc#t=1'}), 'https://example.com/mcp')
    assert.equal(label({url: 'http://127.0.0.1:1/Zx81kQp0vN3aT7rLw5YbHc2D/mcp'}), 'http://127.0.0.1:1/***/mcp')
  })

  it('has no variable and no credential of a command line', () => {
    const args = ['my server.js', '--api-key', 'abcd', '--token=abcd', 'postgres://u:p@db/shop']
    assert.equal(
      label({args, command: 'node', env: {MODE: 'test'}}),
      `node 'my server.js' --api-key *** --token=*** postgres://db/shop`,
    )
  })
})
