import assert from 'node:assert/strict'
import {readdirSync, readFileSync, statSync, truncateSync, utimesSync} from 'node:fs'
import {join} from 'node:path'

import {tokenFile} from '../../src/auth/location.js'
import {recallList, rememberList} from '../../src/lists/cache.js'
import {applyOverrides} from '../../src/servers/server.js'
import {scenario} from '../support/sandbox.js'
import {memoryContext} from './memory.js'

const LOCAL = {args: ['server.js'], command: 'node', env: {TOKEN: 'one'}}
const REMOTE = {headers: {Authorization: 'Bearer one'}, url: 'https://me:pw@a.example/mcp'}
const folderOf = (box) => join(box.home, '.cache/mcpcli/completion')
const filesOf = (box) => readdirSync(folderOf(box)).map((name) => join(folderOf(box), name))

function cacheOf(box, entry, {cwd = box.cwd, env, flags = {}, ...rest} = {}) {
  const context = memoryContext({cwd, env: {...box.env, ...env}})
  const server = applyOverrides({entry, isKnown: true, name: 'mine', ...rest}, flags, context)
  context.secrets.addServer(server.entry, context.env)
  return {
    items: async (list = 'tools', options) => (await recallList(context, server, list, options))?.items,
    remember: (items = [{name: 't'}], list = 'tools') => rememberList(context, server, list, items),
  }
}
const has = async (box, entry, options) => (await cacheOf(box, entry, options).items()) !== undefined

describe('the cache of lists', () => {
  scenario('tells entries apart by all that they say, and not by what is inherited', async (box) => {
    await cacheOf(box, LOCAL, {env: {TOKEN: 'one'}}).remember()
    await cacheOf(box, REMOTE).remember()
    assert.ok(await has(box, LOCAL, {cwd: box.home, env: {SHLVL: '9'}}))
    assert.ok(await has(box, REMOTE, {cwd: box.home}))
    for (const [entry, options] of [
      [{...LOCAL, env: {TOKEN: 'two'}}, {env: {TOKEN: 'two'}}],
      [{...LOCAL, args: ['other.js']}],
      [{...LOCAL, cwd: box.home}],
      [LOCAL, {flags: {env: ['MODE=x']}}],
      [{...REMOTE, headers: {Authorization: 'Bearer two'}}],
      [REMOTE, {flags: {header: ['X-Tenant: b']}}],
    ])
      assert.ok(!(await has(box, entry, options)), JSON.stringify([entry, options]))
    assert.ok(await cacheOf(box, {...REMOTE, headers: {}}).items('tools', {isLoose: true}))
  })

  scenario('knows an entry by its commands, and not by their output', async (box) => {
    const identity = {...LOCAL, env: {TOKEN: '${cmd:pass x}'}}
    await cacheOf(box, LOCAL, {identity}).remember()
    assert.ok(await has(box, identity, {hasPendingCommands: true, identity}))
  })

  scenario('tells folders apart for a relative script, and for what was only typed', async (box) => {
    for (const folder of ['a', 'b']) box.write(`${folder}/server.js`, '')
    const typed = {args: ['-m', 'server'], command: 'python'}
    for (const [entry, isKnown] of [
      [LOCAL, true],
      [typed, false],
    ]) {
      const [a, b] = ['a', 'b'].map((folder) => cacheOf(box, entry, {cwd: join(box.cwd, folder), isKnown}))
      await a.remember()
      assert.deepEqual([(await a.items()).length, await b.items('tools', {isLoose: true})], [1, undefined])
    }
  })

  scenario('tells logins apart, and outlasts a refresh', async (box) => {
    const entry = {url: 'https://a.example/mcp'}
    const logIn = (loggedInAt, accessToken) => {
      const issuer = 'https://id.example'
      const login = {accessToken, client: {id: 'c'}, grant: 'authorization_code', issuer, loggedInAt}
      const logins = [{...login, server: entry.url, tokenEndpoint: issuer}]
      box.write(tokenFile(box.env, new URL(entry.url)).replace(box.home, '~'), {logins, version: 1})
    }
    logIn('2026-01-01T00:00:00Z', 'first')
    await cacheOf(box, entry).remember()
    logIn('2026-01-01T00:00:00Z', 'refreshed')
    assert.ok(await has(box, entry))
    logIn('2026-02-02T00:00:00Z', 'first')
    assert.ok(!(await has(box, entry)))
  })

  scenario('holds no secret, in a name or in a file', async (box) => {
    const key = 'known-secret'
    const cache = cacheOf(box, {...LOCAL, env: {API_KEY: key}})
    const properties = {a: {default: 'unseen-secret', description: key, enum: ['fine', key]}, b: {const: key}}
    await cache.remember([{description: `Uses ${key}.`, inputSchema: {properties}, name: 't', title: key}])
    const uris = ['x://fine', `x://${key}`, 'db://me:unseen-secret@db', 'x://a?access_token=unseen-secret']
    await cache.remember(
      uris.map((uri) => ({uri})),
      'resources',
    )
    await cache.remember([{uriTemplate: 'x://a?token={token}'}], 'resourceTemplates')
    assert.equal((await cache.items('resourceTemplates')).length, 1)
    for (const file of filesOf(box)) {
      assert.doesNotMatch(file + readFileSync(file, 'utf8'), /secret/)
      assert.equal(statSync(file).mode & 0o777, 0o600)
    }
    assert.deepEqual((await cache.items())[0].inputSchema.properties, {a: {description: '***', enum: ['fine']}, b: {}})
    assert.deepEqual(await cache.items('resources'), [{uri: 'x://fine'}])
  })

  scenario('writes a list again only when it has changed or is damaged', async (box) => {
    const cache = cacheOf(box, LOCAL)
    await cache.remember()
    const [file] = filesOf(box)
    const {ino} = statSync(file)
    utimesSync(file, 1, 1)
    await cache.remember()
    assert.deepEqual([statSync(file).ino, statSync(file).mtimeMs > 1e12], [ino, true])
    truncateSync(file, 40)
    assert.equal(await cache.items(), undefined)
    await cache.remember()
    assert.equal((await cache.items())[0].name, 't')
    await cache.remember([{name: 'new'}])
    assert.deepEqual([filesOf(box), (await cache.items())[0].name], [[file], 'new'])
  })

  scenario('stays within its bounds, and never fails', async (box) => {
    for (let index = 0; index < 510; index++) utimesSync(box.write(`~/.cache/mcpcli/completion/old-${index}`, ''), 1, 1)
    const cache = cacheOf(box, LOCAL)
    await cache.remember(['a', 'b'].map((name) => ({inputSchema: {title: 'x'.repeat(5e6)}, name})))
    const [a, b] = await cache.items()
    assert.deepEqual([filesOf(box).length, b.inputSchema, a.inputSchema.title.length], [500, null, 5e6])

    const blocked = cacheOf(box, LOCAL, {env: {XDG_CACHE_HOME: box.write('not-a-folder', '')}})
    await blocked.remember()
    assert.equal(await blocked.items(), undefined)
  })
})
