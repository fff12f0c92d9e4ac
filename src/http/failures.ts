// Says why a socket could not be opened, or was lost.
import {CliError, codeOf, hasCode, messageOf} from '../errors.js'

const UNREACHABLE: Record<string, [reason: string, hint: string]> = {
  EAI_AGAIN: ['its name could not be looked up', 'Check your network and DNS.'],
  ECONNREFUSED: ['the connection was refused', 'Check that the server is running, and its port.'],
  EHOSTUNREACH: ['there is no route to it', 'Check your network.'],
  ENETUNREACH: ['the network is unreachable', 'Check your network.'],
  ENOTFOUND: ['there is no such host', 'Check the spelling of the URL.'],
  EPROTO: ['it does not speak TLS', 'Try http:// in place of https://.'],
  ERR_SSL_WRONG_VERSION_NUMBER: ['it does not speak TLS', 'Try http:// in place of https://.'],
}

const NO_ANSWER = ['it does not answer', 'Check the host and port, and any firewall, VPN or proxy in between.']

const CHECK_CLOCK = 'Check this machine’s clock. If that is right, tell the server’s operator.'
const CERTIFICATE_HINTS: Record<string, string> = {
  CERT_HAS_EXPIRED: CHECK_CLOCK,
  CERT_NOT_YET_VALID: CHECK_CLOCK,
  ERR_TLS_CERT_ALTNAME_INVALID: 'Use a host name that the certificate is for, or tell the server’s operator.',
}

/** `isConnecting` says that no request has been written yet. */
export function networkFailure(error: unknown, url: URL, isConnecting = false): CliError {
  const cause = mostTelling(error)
  const code = codeOf(cause) ?? ''
  const [reason, hint] = /CERT|SIGNATURE/.test(code)
    ? [
        `its certificate is not trusted (${messageOf(cause)})`,
        CERTIFICATE_HINTS[code] ?? 'For a private authority, point NODE_EXTRA_CA_CERTS at its certificate.',
      ]
    : (UNREACHABLE[code] ?? ((cause as NodeJS.ErrnoException).syscall === 'connect' ? NO_ANSWER : []))
  if (reason)
    return new CliError('CONNECTION_FAILED', `Cannot connect to ${url.host}: ${reason}.`, hint!, {cause, unsent: true})
  const message = `The connection to ${url.host} was lost: ${messageOf(cause)}.`
  return new CliError('CONNECTION_LOST', message, 'Look at the server’s log, and at any proxy in between.', {
    cause,
    isTransient: true,
    ...(isConnecting && {unsent: true}),
  })
}

/** A host with several addresses fails for each. That IPv6 is not set up says less than what IPv4 met. */
function mostTelling(error: unknown): unknown {
  const attempts = error instanceof AggregateError ? (error.errors as unknown[]) : [error]
  return attempts.find((attempt) => hasCode(attempt, 'ECONNREFUSED', 'ETIMEDOUT')) ?? attempts[0]
}
