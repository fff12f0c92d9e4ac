// Logs in and sends requests in memory, with a browser that agrees to everything.
import assert from 'node:assert/strict'
import {createReadStream} from 'node:fs'
import {resolve} from 'node:path'

import {Authorizer} from '../../src/auth/authorizer.js'
import {clientCredentialsOf, withClientSecrets} from '../../src/auth/client-credentials.js'
import {logIn} from '../../src/auth/login.js'
import {logOut} from '../../src/auth/logout.js'
import {remoteFor} from '../../src/auth/remote-for.js'
import {statusOf} from '../../src/auth/status.js'
import {readRequest} from '../../src/http/remote.js'
import {Context} from '../../src/terminal/context.js'
import {browse} from '../fixtures/auth/browse.js'
import {stopListeners} from '../support/listeners.js'
import {Issuer, protect, storedLogins} from '../support/oauth.js'
import {scenario} from '../support/sandbox.js'

export class User {
  /** Opens the URL that a login shows, and resolves to the last page. */
  browse = browse
  env = {}
  /** Those of the command that is running. */
  interrupts
  /** The `oauth` of the server's entry. */
  oauth
  /** A promise of the browser's last page. */
  page
  stderr = ''

  constructor(box) {
    this.box = box
  }

  get logins() {
    return storedLogins(this.box)
  }

  get state() {
    return statusOf(this.logins.at(-1), clientCredentialsOf(this.env)).state
  }

  /** As `auth login`, unless `options` has the challenge of a refused request. */
  logIn(server, options) {
    return this.#command(server, async (remote, context) => {
      const refusal = await send(new Authorizer(remote, true), server).catch((error) => error)
      const browser = {mayPaste: false, opensBrowser: false, waitSeconds: 10}
      return logIn(context, remote, {challenge: refusal.facts?.challenge, ...browser, ...options})
    })
  }

  logOut(server) {
    return this.#command(server, logOut)
  }

  /** Sends requests as one command, and expects each to be let in. */
  call(server, count = 1) {
    return this.#command(server, async (remote) => {
      const authorizer = new Authorizer(remote, false)
      for (let index = 0; index < count; index++) assert.equal((await send(authorizer, server)).status, 200)
      return authorizer.loginIdentity()
    })
  }

  /** Logs in for the scope that a refused request names, as `--login` does. */
  async stepUp(server) {
    const {facts} = await this.call(server).then(assert.fail, (error) => error)
    assert.ok(facts.challenge.needsScope)
    return this.logIn(server, {challenge: facts.challenge})
  }

  /** An error gets `shown`: its message and hint as the user would see them. */
  async #command(server, work) {
    const {cwd, home} = this.box
    const sink = {columns: 80, isTerminal: false, write: async (text) => this.#read(String(text))}
    const open = (path) => createReadStream(resolve(cwd, path))
    const env = {HOME: home, ...this.env}
    const context = new Context({cwd, env, open, stderr: sink, stdinIsTerminal: () => false, stdout: sink})
    this.interrupts = context.interrupts
    try {
      const entry = {oauth: this.oauth, url: server.target}
      return await work(remoteFor(entry, context, await withClientSecrets(context)), context)
    } catch (error) {
      throw Object.assign(error, {shown: context.secrets.mask(`${error.message}\n${error.hint}`)})
    }
  }

  #read(text) {
    const url = /^\n {2}(http\S+)\n/.exec(text)?.[1]
    if (url && !/same tab.*\n$/.test(this.stderr)) this.page = this.browse(url).catch(String)
    this.stderr += text
  }
}

async function send(authorizer, {target}) {
  const response = await authorizer.send(await readRequest(target, {body: '{"method": "tools/call"}', method: 'POST'}))
  if (!response.bodyUsed) await response.text()
  return response
}

/** An issuer, and a server that checks its tokens and speaks no MCP. */
export async function guarded() {
  const issuer = await Issuer.start()
  return {issuer, server: await protect(undefined, issuer)}
}

/** Like mocha's `it`, and the test gets `{box, issuer, server, user}`. */
export function inMemory(title, test) {
  scenario(title, async (box) => {
    try {
      await test({box, user: new User(box), ...(await guarded())})
    } finally {
      stopListeners()
    }
  })
}

export const refused = (work, shown, code = 'AUTH_FAILED') => assert.rejects(work, {code, shown})

/** One parameter of each request to a path of the issuer. */
export const sent = (issuer, path, name) => issuer.at(path).map((request) => request[name])
