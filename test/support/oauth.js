// A server that wants OAuth, and an authorisation server that does what a test tells it.
import assert from 'node:assert/strict'
import {createHash, randomBytes} from 'node:crypto'
import {existsSync, readdirSync, readFileSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {text as readText} from 'node:stream/consumers'
import {fileURLToPath} from 'node:url'

import {join as shellLine} from 'shlex'

import {forward, listen} from './listeners.js'
import {until} from './processes.js'

const BROWSER = fileURLToPath(new URL('../fixtures/browser.js', import.meta.url))

export const reply = (response, status, body, headers) =>
  response.writeHead(status, {'content-type': 'application/json', ...headers}).end(JSON.stringify(body))

/** Rotates refresh tokens, and ends the whole grant when a spent one comes back. */
export class Issuer {
  /** Access tokens that hold, each with its scope. */
  access = new Map()
  /** Members that replace those of the redirect, or a function from the request to them. */
  answer = {}
  /** By path: `(response, params) => true` when it has taken over. */
  intercept = {}
  metadata = {}
  /** `(asked) => members` that replace those of a token reply. `asked` is the request that began the grant. */
  tokens = () => ({})
  requests = []
  /** Every code, token and secret that it has made. */
  secrets = []
  #codes = new Map()
  #refresh = new Map()

  static async start(options) {
    const issuer = new Issuer()
    issuer.server = await listen((request, response) => issuer.#serve(request, response), options)
    issuer.url = issuer.server.origin
    return issuer
  }

  /** The parameters of each request to this path, with its `headers`. */
  at(path) {
    return this.requests.filter((request) => request.path === path)
  }

  get refreshes() {
    return this.at('/token').filter(({grant_type}) => grant_type === 'refresh_token')
  }

  scopeOf = (token) => this.access.get(token)

  #secret(kind) {
    return this.secrets[this.secrets.push(`${kind}-${randomBytes(12).toString('hex')}`) - 1]
  }

  async #serve(request, response) {
    const {pathname: path, search} = new URL(request.url, this.url)
    const body = await readText(request)
    const params = body.startsWith('{') ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body || search))
    this.requests.push({...params, headers: request.headers, path})
    if (await this.intercept[path]?.(response, params)) return
    if (path === '/.well-known/oauth-authorization-server') return reply(response, 200, this.#describe())
    if (path === '/register') return reply(response, 201, {...params, client_id: `client-${this.at(path).length}`})
    if (path === '/authorize') return response.writeHead(302, {location: this.#authorize(params)}).end()
    if (path === '/token') return reply(response, ...this.#grant(params))
    if (path !== '/revoke') return reply(response, 404, {})
    for (const tokens of [this.access, this.#refresh]) tokens.delete(params.token)
    reply(response, 200, {})
  }

  #describe() {
    return {
      authorization_endpoint: `${this.url}/authorize`,
      authorization_response_iss_parameter_supported: true,
      code_challenge_methods_supported: ['S256'],
      issuer: this.url,
      registration_endpoint: `${this.url}/register`,
      response_types_supported: ['code'],
      revocation_endpoint: `${this.url}/revoke`,
      token_endpoint: `${this.url}/token`,
      ...this.metadata,
    }
  }

  #authorize(params) {
    const code = this.#secret('code')
    this.#codes.set(code, params)
    const answer = typeof this.answer === 'function' ? this.answer(params) : this.answer
    return `${params.redirect_uri}?${new URLSearchParams({code, iss: this.metadata.issuer ?? this.url, state: params.state, ...answer})}`
  }

  #grant({code, code_verifier = '', grant_type, refresh_token, scope}) {
    if (grant_type === 'client_credentials' || grant_type.endsWith('jwt-bearer')) return this.#issue({scope})
    const asked = this.#codes.get(code)
    if (
      this.#codes.delete(code) &&
      asked.code_challenge === createHash('sha256').update(code_verifier).digest('base64url')
    )
      return this.#issue(asked)
    const earlier = this.#refresh.get(refresh_token)
    if (this.#refresh.delete(refresh_token)) return this.#issue(earlier)
    for (const tokens of [this.access, this.#refresh]) tokens.clear()
    return [400, {error: 'invalid_grant'}]
  }

  #issue(asked) {
    const [access_token, refresh_token] = [this.#secret('access'), this.#secret('refresh')]
    this.access.set(access_token, asked.scope ?? '')
    this.#refresh.set(refresh_token, asked)
    return [200, {access_token, expires_in: 3600, refresh_token, token_type: 'Bearer', ...this.tokens(asked)}]
  }
}

/**
 * A puppet behind a token check. `issuer` has a `url`, and `scopeOf(token)`, which is undefined for a bad token.
 * The result's `needs` maps an HTTP or JSON-RPC method to the scope that it takes; `intercept` may answer first;
 * `document` has members that replace those of its metadata. With no `box`, there is an empty 200 in place of the puppet.
 */
export async function protect(box, issuer, {script = {tools: [{name: 't'}]}, transport = 'http', ...options} = {}) {
  const puppet = await box?.puppet(script, transport)
  const guarded = {document: {}, issuer, needs: {}, puppet, requests: []}
  const server = await listen(async (request, response) => {
    const body = await readText(request)
    const method = (body.startsWith('{') && JSON.parse(body).method) || request.method
    const token = request.headers.authorization?.replace(/^(?:Bearer|DPoP) /, '')
    guarded.requests.push({headers: request.headers, method, token, url: request.url})
    if (await guarded.intercept?.(response, method, request)) return
    if (request.url === '/resource')
      return reply(response, 200, {
        authorization_servers: [guarded.issuer.url],
        resource: guarded.target,
        ...guarded.document,
      })

    const [scope, needed] = [await guarded.issuer.scopeOf(token), guarded.needs[method] ?? 'read']
    if (scope?.split(' ').includes(needed))
      return puppet ? forward(request, response, puppet.target, body) : reply(response, 200, {})
    const error = scope === undefined ? 'invalid_token' : 'insufficient_scope'
    const challenge = `Bearer error="${error}", scope="${needed}", resource_metadata="${server.origin}/resource"`
    reply(response, scope === undefined ? 401 : 403, {error, token}, {'www-authenticate': challenge})
  }, options)
  return Object.assign(guarded, {target: `${server.origin}/mcp`})
}

/** Gives the sandbox a browser that agrees to everything. Returns a function that waits for its last page. */
export function giveBrowser(box) {
  const path = join(box.root, 'page.html')
  box.env.BROWSER = shellLine([process.execPath, BROWSER, path])
  return () => until(() => existsSync(path) && readFileSync(path, 'utf8'), 'the browser’s last page')
}

export async function protectedServer(box, options = {}) {
  const issuer = await Issuer.start({host: options.host, tls: options.tls})
  return {issuer, lastPage: giveBrowser(box), server: await protect(box, issuer, options)}
}

export function auth(box, verb, server, args = [], options) {
  return box.run(['auth', verb, '-s', server.target, ...args], options)
}

export function tokenFiles(box) {
  const folder = join(box.home, '.local/state/mcpcli/tokens')
  return existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => name.endsWith('.json'))
        .map((name) => join(folder, name))
    : []
}

export function storedLogins(box) {
  return tokenFiles(box).flatMap((path) => JSON.parse(readFileSync(path, 'utf8')).logins)
}

/** As if their time had passed. */
export function expireTokens(box) {
  for (const path of tokenFiles(box))
    writeFileSync(path, readFileSync(path, 'utf8').replace(/"expiresAt": "\d+/g, '"expiresAt": "2001'))
}

export function assertHidden(secrets, ...runs) {
  assert.ok(secrets.length > 0)
  for (const {stderr, stdout = ''} of runs)
    for (const secret of secrets) assert.ok(!`${stdout}${stderr}`.includes(secret), `${secret} shows in:\n${stderr}`)
}
