// The token files. Reading takes no lock, since a write replaces the whole file at once.
import {existsSync, readdirSync} from 'node:fs'
import {join} from 'node:path'

import {CliError} from '../errors.js'
import {readStore} from '../files/store.js'
import {asObject, isObject, type JsonObject} from '../json/values.js'
import type {Environment} from '../environment.js'
import {tokenFolder} from './location.js'

export const STORE_VERSION = 1

export interface Client {
  /** The one that it was registered with. */
  authMethod?: string
  id: string
  secret?: string
}

/** All that is needed of an authorisation server after the login. Tokens go to these endpoints and no others. */
export interface Authority {
  authMethods?: string[]
  issuer: string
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
}

export interface Login extends Authority, Tokens {
  /** Set when the user chose it. */
  callbackPort?: number
  client: Client
  grant: 'authorization_code' | 'client_credentials'
  /** Whether the user named the client, which is then used for the next login too. */
  isClientGiven?: boolean
  /** Stays the same through refreshes, so it tells one login from the next. */
  loggedInAt: string
  resource?: string
  /** What was asked for. */
  scope?: string
  server: string
}

export function readLogins(path: string): Login[] {
  return loginsIn(readStore(path, STORE_VERSION), path)
}

export function loginsIn({logins = []}: JsonObject, path: string): Login[] {
  if (Array.isArray(logins) && logins.every(isLogin)) return logins
  throw new CliError('CONFIG', `${path} is damaged.`, 'Repair it, or delete it and log in again.')
}

export function listTokenFiles(env: Environment): string[] {
  const folder = tokenFolder(env)
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : []
  return names.sort().map((name) => join(folder, name))
}

/** A server has one login of a person, and one for each client that logs in by itself. */
export function isSameAccount(a: Login, b: Login): boolean {
  return a.server === b.server && a.grant === b.grant && (isPersonal(a) || a.client.id === b.client.id)
}

export function isPersonal({grant}: Login): boolean {
  return grant === 'authorization_code'
}

export function isExpired({expiresAt}: Login): boolean {
  return expiresAt !== undefined && Date.parse(expiresAt) <= Date.now()
}

export function secretsOf({accessToken, client, refreshToken}: Login): Array<string | undefined> {
  return [accessToken, refreshToken, client.secret]
}

function isLogin(value: unknown): value is Login {
  if (!isObject(value)) return false
  const texts = [value.accessToken, value.grant, value.issuer, value.loggedInAt, asObject(value.client).id]
  const urls = [value.server, value.tokenEndpoint]
  return [...texts, ...urls].every((text) => typeof text === 'string') && urls.every((url) => URL.canParse(String(url)))
}
