// The token files. Reading takes no lock, since a write replaces the whole file at once.
import {existsSync, readdirSync} from 'node:fs'
import {join} from 'node:path'

import type {JWK} from 'jose'

import type {Environment} from '../environment.js'
import {type CliError, toCliError} from '../errors.js'
import {DamagedStore, readStore} from '../files/store.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import {tokenFolder} from './location.js'

export const STORE_VERSION = 1

export interface Client {
  /** The `token_endpoint_auth_method` that it was registered with. */
  authMethod?: string
  id: string
  /** Its secret comes from a command in the server's entry, and is not stored. */
  isSecretInEntry?: boolean
  /** Set for a client that mcpcli registered. */
  redirectUri?: string
  secret?: string
}

/** Names an authorisation server. Any metadata can claim an issuer, so the URL that it came from is part of the name. */
export interface AuthorityName {
  issuer: string
  /** The URL that the MCP server lists, where that is not the issuer. */
  listedUrl?: string
}

/** All that is needed of an authorisation server after the login. Tokens go to these endpoints and no others. */
export interface Authority extends AuthorityName {
  authMethods?: string[]
  revocationEndpoint?: string
  signingAlgorithms?: string[]
  tokenEndpoint: string
}

export interface Tokens {
  accessToken: string
  expiresAt?: string
  /** What the server granted, if it said. */
  grantedScope?: string
  refreshToken?: string
  /** Absent for a bearer token. */
  tokenType?: 'DPoP'
}

export interface Scope {
  /** Whether the user chose it, so that nothing is added to it. */
  isScopeGiven?: boolean
  /** What was asked for. */
  scope?: string
  /** What the server named at the time, in its 401 and in its metadata. It shows when the server has changed them. */
  serverScope?: {challenged?: string; supported?: string}
}

export interface LoginChoices {
  /** The only issuer that the authorisation server's metadata may name. */
  issuer?: string
  /** More for the authorisation request. An empty value takes a parameter out. */
  parameters?: Record<string, string>
  redirectUri?: string
  /** The resource indicator, or false to send none. */
  resource?: string | false
}

export interface Login extends Authority, Scope, Tokens {
  /** Set when the user chose it. */
  callbackPort?: number
  /** The user's other choices, for the next login. */
  choices?: LoginChoices
  client: Client
  /** Whether `prompt=consent` brought a refresh token, if it has been tried. */
  consent?: 'needed' | 'useless'
  /** The private key that the tokens are bound to. */
  dpopKey?: JWK
  grant: 'authorization_code' | 'client_credentials' | 'enterprise' | 'workload_identity'
  /** Whether the user named the client, which is then used for the next login too. */
  isClientGiven?: boolean
  /** Stays the same through refreshes, so it tells one login from the next. */
  loggedInAt: string
  /** The error code or HTTP status with which the last refresh was refused. */
  refusal?: string
  resource?: string
  server: string
  /** Whose JWT was exchanged for the token. */
  subject?: string
}

/** The authorisation server that an entry's client secret was first sent to. */
export interface SecretBinding extends AuthorityName {
  clientId: string
  server: string
}

export interface TokenFile {
  logins: Login[]
  secretBindings: SecretBinding[]
}

export type Account = Pick<Login, 'client' | 'grant' | 'subject'>

export function readTokenFile(path: string): TokenFile {
  return tokenFileOf(readStore(path, STORE_VERSION), path)
}

export function tokenFileOf({logins = [], secretBindings = []}: JsonObject, path: string): TokenFile {
  if (isListOf(logins, isLogin) && isListOf(secretBindings, isBinding)) return {logins, secretBindings}
  throw new DamagedStore(path, 'Repair it, or delete it and log in again.')
}

/** One file that cannot be read does not hide the others. */
export function readAllTokenFiles(env: Environment): TokenFile & {failures: Array<{error: CliError; path: string}>} {
  const folder = tokenFolder(env)
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : []
  const all: ReturnType<typeof readAllTokenFiles> = {failures: [], logins: [], secretBindings: []}
  for (const path of names.sort().map((name) => join(folder, name)))
    try {
      const {logins, secretBindings} = readTokenFile(path)
      all.logins.push(...logins)
      all.secretBindings.push(...secretBindings)
    } catch (error) {
      all.failures.push({error: toCliError(error), path})
    }
  return all
}

/** A server has one login of a person, and one for each client or workload that logs in by itself. */
export function isSameAccount(a: Account, b: Account): boolean {
  return a.grant === b.grant && (isPersonal(a) || (a.client.id === b.client.id && a.subject === b.subject))
}

export function isSameAuthority(a: AuthorityName, b: AuthorityName): boolean {
  return isSameUrl(a.issuer, b.issuer) && isSameUrl(a.listedUrl ?? a.issuer, b.listedUrl ?? b.issuer)
}

/** A closing slash makes no difference. */
export function isSameUrl(a: string, b: string): boolean {
  return a.replace(/\/$/, '') === b.replace(/\/$/, '')
}

export function isPersonal({grant}: Pick<Login, 'grant'>): boolean {
  return grant === 'authorization_code'
}

export function isExpired({expiresAt}: Login): boolean {
  return expiresAt !== undefined && Date.parse(expiresAt) <= Date.now()
}

/** Whether someone else has renewed the login since `stale` was read. */
export function isNewer(login: Login, stale: Login): boolean {
  return login.accessToken !== stale.accessToken && !isExpired(login)
}

export function secretsOf({accessToken, client, refreshToken}: Login): Array<string | undefined> {
  return [accessToken, refreshToken, client.secret]
}

function isListOf<T>(value: unknown, isItem: (item: unknown) => item is T): value is T[] {
  return Array.isArray(value) && value.every(isItem)
}

function isLogin(value: unknown): value is Login {
  if (!isObject(value)) return false
  const texts = [value.accessToken, value.grant, value.issuer, value.loggedInAt, asObject(value.client).id]
  return texts.every((text) => typeof text === 'string') && [value.server, value.tokenEndpoint].every(isUrl)
}

function isBinding(value: unknown): value is SecretBinding {
  return isObject(value) && typeof value.issuer === 'string' && isUrl(value.server)
}

function isUrl(value: unknown): boolean {
  return typeof value === 'string' && URL.canParse(value)
}
