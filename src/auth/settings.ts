// The `oauth` key of a server's entry: standing choices for its logins.
import {CliError} from '../errors.js'
import type {ServerEntry} from '../plugin-api.js'
import {asObject, asString} from '../json/values.js'

export interface Settings {
  callbackPort?: number
  clientId?: string
  clientMetadataUrl?: string
  clientSecret?: string
  scope?: string
}

/** Editors keep more there, which is ignored. */
export function settingsOf({oauth}: ServerEntry): Settings {
  const {callbackPort, clientId, clientMetadataUrl, clientSecret, scope, scopes = scope} = asObject(oauth)
  const port = callbackPort == null ? undefined : Number(callbackPort)
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65_535))
    throw new CliError('CONFIG', 'The server’s oauth.callbackPort is not a port.', 'Give a number up to 65535.')
  return {
    callbackPort: port,
    clientId: asString(clientId) || undefined,
    clientMetadataUrl: asString(clientMetadataUrl) || undefined,
    clientSecret: asString(clientSecret) || undefined,
    scope: (Array.isArray(scopes) ? scopes.join(' ') : asString(scopes)) || undefined,
  }
}
