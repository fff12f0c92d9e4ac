// An editor's OAuth settings, in the keys of mcpcli's own `oauth`.
import {asObject, type JsonObject, withoutNulls} from '../json/values.js'
import {valueAt} from './config-file.js'
import type {Dialect} from './dialect.js'

/** mcpcli's own keys, which count in any file's `oauth`. */
const OWN_KEYS = /^(?:callbackPort|client(?:Id|MetadataUrl|Secret)|issuer|parameters|redirectUri|resource|scopes?)$/

/** False means that the server is never to be logged in to. */
export function readOAuth(members: JsonObject, dialect: Dialect): false | JsonObject | undefined {
  if (members.oauth === false) return false
  const ours = Object.entries(asObject(members.oauth)).filter(([key]) => dialect.passesOtherKeys || OWN_KEYS.test(key))
  const theirs = Object.entries(dialect.oauth?.keys ?? {})
    .map(([path, key]) => [key, valueAt(members, path.split('.'))] as const)
    .filter(([, value]) => value !== undefined)
  const {scopes, ...oauth} = withoutNulls(Object.fromEntries([...ours, ...theirs]))

  const scope = scopes ?? oauth.scope
  if (scope !== undefined) oauth.scope = Array.isArray(scope) ? scope.join(' ') : scope
  const redirectUri = editorRedirectUri(oauth, dialect)
  if (redirectUri) oauth.redirectUri ??= redirectUri
  return Object.keys(oauth).length > 0 ? oauth : undefined
}

/** The redirect URI that a client was registered with, if it was registered for this editor. */
export function editorRedirectUri({callbackPort, clientId}: JsonObject, {oauth}: Dialect): string | undefined {
  if (!clientId || !oauth?.redirectUri) return undefined
  const url = new URL(oauth.redirectUri)
  if (typeof callbackPort === 'number' && callbackPort > 0) url.port = String(callbackPort)
  return url.href
}
