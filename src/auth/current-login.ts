// Which stored login a request to a server uses. It reads one small file, and loads no OAuth code.
import type {Environment} from '../environment.js'
import {type ClientCredentials, clientCredentialsOf, isSameIssuer} from './client-credentials.js'
import {tokenFile} from './location.js'
import {isPersonal, type Login, readLogins} from './store.js'

/** `url` has no user or fragment, as `Remote.url`. */
export function currentLogin(env: Environment, url: URL): Login | undefined {
  const logins = readLogins(tokenFile(env, url)).filter(({server}) => server === url.href)
  return chooseLogin(logins, clientCredentialsOf(env))
}

/** Stays the same through refreshes, differs from one login to the next, and holds no secret. */
export function identityOf(login?: Login): string | undefined {
  return login && JSON.stringify([login.issuer, login.client.id, login.loggedInAt, login.scope])
}

/** Client credentials come before a person's login, where they are meant for this server. */
function chooseLogin(logins: Login[], credentials?: ClientCredentials): Login | undefined {
  const personal = logins.find(isPersonal)
  if (!credentials) return personal ?? logins.at(-1)
  const {id, issuer} = credentials
  const own = logins.find(
    (login) => !isPersonal(login) && login.client.id === id && isSameIssuer(login.issuer, issuer ?? login.issuer),
  )
  return own ?? (personal && issuer && isSameIssuer(personal.issuer, issuer) ? undefined : personal)
}
