// Which stored login a request to a server uses. It reads one small file, and loads no OAuth code.
import type {Environment} from '../environment.js'
import {accountOf, type ClientCredentials, clientCredentialsOf, isIssuedBy} from './client-credentials.js'
import {tokenFile} from './location.js'
import {isPersonal, isSameAccount, type Login, readTokenFile} from './store.js'

/** `url` has no user or fragment, as `Remote.url`. */
export function loginsOf(env: Environment, url: URL): Login[] {
  return readTokenFile(tokenFile(env, url)).logins.filter(({server}) => server === url.href)
}

export function currentLogin(env: Environment, url: URL): Login | undefined {
  return chooseLogin(loginsOf(env, url), clientCredentialsOf(env))
}

/** Stays the same through refreshes, differs from one login to the next, and holds no secret. */
export function identityOf(login?: Login): string | undefined {
  return login && JSON.stringify([login.issuer, login.client.id, login.subject, login.loggedInAt, login.scope])
}

/** Client credentials come before a person's login, where they are meant for this server. */
function chooseLogin(logins: Login[], credentials?: ClientCredentials): Login | undefined {
  const personal = logins.find(isPersonal)
  if (!credentials) return personal ?? logins.at(-1)
  const {issuer} = credentials
  const account = accountOf(credentials)
  const own = logins.find((login) => isSameAccount(login, account) && (!issuer || isIssuedBy(login, issuer)))
  return own ?? (personal && issuer && isIssuedBy(personal, issuer) ? undefined : personal)
}
