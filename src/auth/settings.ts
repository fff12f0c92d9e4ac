// The user's choices for a login. Flags come first, then the `oauth` key of the entry, then the last login's.
import {CliError, usageError} from '../errors.js'
import {isLoopback} from '../http/loopback.js'
import {asObject, isObject} from '../json/values.js'
import type {ServerEntry} from '../plugin-api.js'
import type {Login, LoginChoices} from './store.js'

export interface Settings extends LoginChoices {
  callbackPort?: number
  clientId?: string
  clientMetadataUrl?: string
  scope?: string
}

export interface EntrySettings extends Settings {
  /** With `tokenUrl`, for a provider that publishes no metadata. */
  authorizationUrl?: string
  /** The authorisation server's metadata, in place of the one that the server lists. */
  authServerMetadataUrl?: string
  clientSecret?: string
  tokenUrl?: string
}

const FLAGS: Record<keyof Settings, string> = {
  clientId: '--client-id',
  clientMetadataUrl: '--client-metadata-url',
  scope: '--scope',
  callbackPort: '--callback-port',
  redirectUri: '--redirect-uri',
  issuer: '--issuer',
  resource: '--resource',
  parameters: '--auth-param',
}

/** Parameters that protect the login, or that the token request must match, each with the setting for it, if any. */
const OWN_PARAMETERS = new Map<string, keyof Settings | undefined>([
  ['client_id', 'clientId'],
  ['redirect_uri', 'redirectUri'],
  ['resource', 'resource'],
  ['scope', 'scope'],
  ...['code_challenge', 'code_challenge_method', 'code_verifier', 'dpop_jkt', 'response_type', 'state'].map(
    (name) => [name, undefined] as const,
  ),
])

const URL_KEYS = ['authorizationUrl', 'authServerMetadataUrl', 'issuer', 'resource', 'tokenUrl'] as const
const REDIRECT_URI = /^(http:\/\/(?:\[::1\]|[\w.-]+))(?::(\d+))?((?:[/?][^\s#]*)?)$/

export function settingsOf({oauth}: ServerEntry): EntrySettings {
  const fail = (message: string, hint: string): never => {
    throw new CliError('CONFIG', `The server’s ${message}`, hint)
  }
  if (oauth === false) fail('entry turns OAuth off.', 'Take "oauth": false out of it to log in.')
  const written = asObject(oauth)
  const text = (key: string): string | undefined => {
    const value = written[key] ?? ''
    return typeof value === 'string' ? value || undefined : fail(`oauth.${key} is not text.`, 'Put it in quotes.')
  }
  const {callbackPort, parameters, resource} = written
  const pairs = Object.entries(asObject(parameters))
  if (parameters != null && (!isObject(parameters) || pairs.some(([, value]) => typeof value === 'object')))
    fail('oauth.parameters is not an object of texts.', 'Write it as {"audience": "VALUE"}.')
  const settings: EntrySettings = {
    authorizationUrl: text('authorizationUrl'),
    authServerMetadataUrl: text('authServerMetadataUrl'),
    callbackPort: callbackPort == null ? undefined : Number(callbackPort),
    clientId: text('clientId'),
    clientMetadataUrl: text('clientMetadataUrl'),
    clientSecret: text('clientSecret'),
    issuer: text('issuer'),
    parameters: pairs.length > 0 ? Object.fromEntries(pairs.map(([name, value]) => [name, String(value)])) : undefined,
    redirectUri: text('redirectUri'),
    resource: resource === false ? false : text('resource'),
    scope: text('scope'),
    tokenUrl: text('tokenUrl'),
  }
  const problem = findProblem(settings, (key) => `oauth.${key}`)
  return problem ? fail(...problem) : settings
}

export function checkFlags(settings: Settings): void {
  const problem = findProblem(settings, (key) => FLAGS[key as keyof Settings])
  if (problem) throw usageError(...problem)
}

/** The words of `auth login` that give these settings. */
export function flagsOf(settings: Settings): string[] {
  return Object.entries(FLAGS).flatMap(([key, flag]) => {
    const value = settings[key as keyof Settings]
    if (value === undefined) return []
    if (value === false) return ['--no-resource']
    return typeof value === 'object'
      ? Object.entries(value).flatMap((pair) => [flag, pair.join('=')])
      : [flag, `${value}`]
  })
}

export function withoutFlag<T extends Settings>(settings: T, flag: string): T {
  const [key] = Object.entries(FLAGS).find(([, name]) => name === flag.replace('--no-', '--')) ?? []
  return key ? {...settings, [key]: undefined} : settings
}

export type Choices = Pick<Login, 'callbackPort'> & {choices: LoginChoices}

/** What holds for this login, in the form in which it is remembered for the next. */
export function mergeChoices(flags: Settings, entry: Settings, previous?: Login): Choices {
  const layers: Settings[] = [flags, entry, {...previous?.choices, callbackPort: previous?.callbackPort}]
  const first = <T>(read: (layer: Settings) => T): T | undefined =>
    layers.map(read).find((value) => value !== undefined)
  return {
    callbackPort: first(({callbackPort, redirectUri}) => portOf(redirectUri) ?? callbackPort),
    choices: {
      issuer: first(({issuer}) => issuer),
      parameters: flags.parameters ? {...entry.parameters, ...flags.parameters} : first(({parameters}) => parameters),
      redirectUri: first(({redirectUri}) => redirectUri),
      resource: first(({resource}) => resource),
    },
  }
}

/** A provider compares redirect URIs as text, so they are read and changed as text, never through `URL`. */
export function portOf(redirectUri = ''): number | undefined {
  return Number(REDIRECT_URI.exec(redirectUri)?.[2]) || undefined
}

export function withPort(redirectUri: string, port: number): string {
  return redirectUri.replace(REDIRECT_URI, `$1:${port}$3`)
}

function findProblem(settings: EntrySettings, nameOf: (key: string) => string): [string, string] | undefined {
  const {callbackPort: port, clientMetadataUrl, parameters = {}, redirectUri} = settings
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65_535))
    return [`${nameOf('callbackPort')} is not a port.`, 'Give a number up to 65535.']
  if (clientMetadataUrl !== undefined && !/^https:\/\/[^/\s]+\/\S/.test(clientMetadataUrl))
    return [`${nameOf('clientMetadataUrl')} is not an https URL with a path.`, 'Give the address of the document.']
  if (redirectUri !== undefined && !isRedirectUri(redirectUri))
    return [
      `${nameOf('redirectUri')} is not an http URL on this machine, where mcpcli could wait for the browser.`,
      'Give one such as http://localhost:8976/callback, with no #fragment.',
    ]
  if (port && (portOf(redirectUri) ?? port) !== port)
    return [`${nameOf('redirectUri')} and ${nameOf('callbackPort')} name different ports.`, 'Give only one of them.']
  const notUrl = URL_KEYS.find((key) => typeof settings[key] === 'string' && !URL.canParse(settings[key]))
  if (notUrl) return [`${nameOf(notUrl)} is not a URI.`, 'Give it whole, with its scheme.']
  const own = Object.keys(parameters).find((name) => OWN_PARAMETERS.has(name))
  if (own === undefined) return undefined
  const setting = OWN_PARAMETERS.get(own)
  return [
    `${nameOf('parameters')} cannot set ${own}.`,
    setting ? `Use ${nameOf(setting)}.` : 'mcpcli sets that itself.',
  ]
}

function isRedirectUri(text: string): boolean {
  return REDIRECT_URI.test(text) && URL.canParse(text) && isLoopback(new URL(text))
}
