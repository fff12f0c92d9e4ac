// The client credentials that the MCPCLI_CLIENT_* variables give, for logins with no person.
import {usageError} from '../errors.js'
import {readText} from '../files/read.js'
import type {Environment} from '../environment.js'
import type {Context} from '../terminal/context.js'

export interface ClientCredentials {
  id: string
  /** The only authorisation server that may see the credentials. */
  issuer?: string
  key?: string
  scope?: string
  secret?: string
}

const SECRET_VARIABLES = ['MCPCLI_CLIENT_SECRET', 'MCPCLI_CLIENT_KEY']

/** The caller's environment, with each secret that a `_FILE` variable names read into the variable itself. */
export async function withClientSecrets(context: Context): Promise<Environment> {
  const env = {...context.env}
  for (const name of SECRET_VARIABLES) {
    const path = env[`${name}_FILE`]
    if (path && env[name]) throw usageError(`Both ${name} and ${name}_FILE are set.`, 'Unset one of them.')
    // A key in the variable for its path must not be quoted back as a missing file.
    if (path?.includes('PRIVATE KEY')) throw usageError(`${name}_FILE holds a key, not a path.`, `Use ${name}.`)
    env[name] = (path ? await readText(context, path) : env[name])?.trim()
    context.stderr.secrets.add(env[name])
  }
  const count = SECRET_VARIABLES.filter((name) => env[name]).length
  if (env.MCPCLI_CLIENT_ID && count !== 1)
    throw usageError(
      `MCPCLI_CLIENT_ID is set with ${count === 0 ? 'neither a secret nor a key' : 'both a secret and a key'}.`,
      'Set one of MCPCLI_CLIENT_SECRET, MCPCLI_CLIENT_SECRET_FILE, MCPCLI_CLIENT_KEY and MCPCLI_CLIENT_KEY_FILE.',
    )
  return env
}

export function clientCredentialsOf(env: Environment): ClientCredentials | undefined {
  if (!env.MCPCLI_CLIENT_ID) return undefined
  return {
    id: env.MCPCLI_CLIENT_ID,
    issuer: env.MCPCLI_CLIENT_ISSUER || undefined,
    key: env.MCPCLI_CLIENT_KEY || undefined,
    scope: env.MCPCLI_CLIENT_SCOPE || undefined,
    secret: env.MCPCLI_CLIENT_SECRET || undefined,
  }
}

export function isSameIssuer(a: string, b: string): boolean {
  return a.replace(/\/$/, '') === b.replace(/\/$/, '')
}
