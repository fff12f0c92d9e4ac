// What the MCPCLI_CLIENT_* and MCPCLI_IDP_* variables give, for logins with no browser.
import type {JWTPayload} from 'jose'

import type {Environment} from '../environment.js'
import {CliError, usageError} from '../errors.js'
import {isRereadable} from '../files/devices.js'
import {absolutePath} from '../files/folders.js'
import {type Reader, readText, readTextSync} from '../files/read.js'
import {sha256} from '../json/hash.js'
import {asObject} from '../json/values.js'
import type {Secrets} from '../text/secrets.js'
import {type Account, type AuthorityName, isSameUrl, type Login} from './store.js'

export interface ClientCredentials {
  grant: Exclude<Login['grant'], 'authorization_code'>
  /** Empty for a workload that is known by its JWT alone. */
  id: string
  /** The only authorisation server that may see the credentials. */
  issuer?: string
  /** The workload's JWT, or the ID token of an enterprise's user. */
  jwt?: string
  key?: string
  scope?: string
  secret?: string
}

const JWT_VARIABLES = {enterprise: 'MCPCLI_IDP_ID_TOKEN', workload_identity: 'MCPCLI_CLIENT_JWT'} as const
const PROOF_VARIABLES = ['MCPCLI_CLIENT_SECRET', 'MCPCLI_CLIENT_KEY']
const SECRET_VARIABLES = [...PROOF_VARIABLES, ...Object.values(JWT_VARIABLES), 'MCPCLI_IDP_CLIENT_SECRET']

/** The caller's environment, with each secret that a `_FILE` variable names read into the variable itself. */
export async function withClientSecrets(context: Reader & {secrets: Secrets}): Promise<Environment> {
  const env = {...context.env}
  for (const name of SECRET_VARIABLES) {
    const path = env[`${name}_FILE`]
    if (path && env[name]) throw usageError(`Both ${name} and ${name}_FILE are set.`, 'Unset one of them.')
    // A secret in the variable for its path must not be quoted back as a missing file.
    if (path && /PRIVATE KEY|^eyJ[\w-]+\./.test(path))
      throw usageError(`${name}_FILE holds a secret, not a path.`, `Use ${name}.`)
    env[name] = (path ? await readText(context, path) : env[name])?.trim()
    if (path && !env[name]) throw usageError(`${path} is empty.`, `Check ${name}_FILE.`)
    if (path && path !== '-') env[`${name}_FILE`] = absolutePath(path, context)
    context.secrets.add(env[name])
  }
  checkVariables(env)
  return env
}

function checkVariables(env: Environment): void {
  const {MCPCLI_CLIENT_ID: id, MCPCLI_CLIENT_JWT: workload, MCPCLI_IDP_ID_TOKEN: idToken} = env
  if (workload && idToken)
    throw usageError('Both MCPCLI_CLIENT_JWT and MCPCLI_IDP_ID_TOKEN are set.', 'Unset one of them.')
  if (idToken && !id)
    throw usageError(
      'MCPCLI_IDP_ID_TOKEN is set without MCPCLI_CLIENT_ID.',
      'Set that to the client’s id at the MCP server’s authorisation server.',
    )
  const proofs = PROOF_VARIABLES.filter((name) => env[name]).length
  if (id && (proofs > 1 || (proofs === 0 && !workload && !idToken)))
    throw usageError(
      `MCPCLI_CLIENT_ID is set with ${proofs === 0 ? 'neither a secret nor a key' : 'both a secret and a key'}.`,
      'Set one of MCPCLI_CLIENT_SECRET, MCPCLI_CLIENT_SECRET_FILE, MCPCLI_CLIENT_KEY and MCPCLI_CLIENT_KEY_FILE.',
    )
}

export function clientCredentialsOf(env: Environment): ClientCredentials | undefined {
  const isSet = (name: string): boolean => Boolean(env[name] || env[`${name}_FILE`])
  const byJwt = (['enterprise', 'workload_identity'] as const).find((grant) => isSet(JWT_VARIABLES[grant]))
  const id = env.MCPCLI_CLIENT_ID ?? ''
  if (!id && !byJwt) return undefined
  return {
    grant: byJwt ?? 'client_credentials',
    id,
    issuer: env.MCPCLI_CLIENT_ISSUER || undefined,
    jwt: byJwt && env[JWT_VARIABLES[byJwt]],
    key: (id && env.MCPCLI_CLIENT_KEY) || undefined,
    scope: env.MCPCLI_CLIENT_SCOPE || undefined,
    secret: (id && env.MCPCLI_CLIENT_SECRET) || undefined,
  }
}

/** A platform replaces the file before the JWT runs out, which a long command outlasts. A pipe can be read only once. */
export function latestJwt(env: Environment, grant: keyof typeof JWT_VARIABLES): string {
  const name = JWT_VARIABLES[grant]
  const path = env[`${name}_FILE`]
  return path && isRereadable(path) ? readTextSync(path).trim() : (env[name] ?? '')
}

/** Two workloads or users may share a client, and must not share a token. */
export function accountOf({grant, id, jwt}: ClientCredentials): Account {
  if (jwt === undefined) return {client: {id}, grant}
  const {iss, sub} = claimsOf(jwt)
  const subject = sub ? `${sub} at ${iss}` : `sha256:${sha256(jwt)}`
  return {client: {id}, grant, subject}
}

/** Not verified: the JWT is the user's own, and the authorisation server judges it. */
export function claimsOf(jwt: string): JWTPayload {
  try {
    return asObject(JSON.parse(Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString()))
  } catch {
    return {}
  }
}

/** Metadata that names another issuer than its own URL is believed only about its own origin. */
export function isIssuedBy({issuer, listedUrl = issuer}: AuthorityName, expected: string): boolean {
  const originOf = (url: string): string => (URL.canParse(url) ? new URL(url).origin : url)
  return isSameUrl(expected, listedUrl) || (isSameUrl(expected, issuer) && originOf(issuer) === originOf(listedUrl))
}

export function checkIssuer(expected: string | undefined, authority: AuthorityName): void {
  if (expected === undefined || isIssuedBy(authority, expected)) return
  const found = authority.listedUrl ?? authority.issuer
  throw new CliError(
    'AUTH_FAILED',
    `The server’s issuer is ${found}, and the client credentials are for ${expected}, so they were not sent.`,
    'Correct MCPCLI_CLIENT_ISSUER, or unset the MCPCLI_CLIENT_* variables for this server.',
    {unsent: true},
  )
}
