// What a command does when its server wants a login: offers it, goes ahead under --login, or says how to.
import type {Challenge} from '../auth/challenge.js'
import {type ClientCredentials, clientCredentialsOf} from '../auth/client-credentials.js'
import {loginLine} from '../auth/login-line.js'
import {remoteFor} from '../auth/remote-for.js'
import {CliError} from '../errors.js'
import {now} from '../now.js'
import type {Target} from '../servers/open.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'

export interface LoginPolicy {
  /** Log in without asking. */
  isAutomatic: boolean
  /** The flags that choose the server, for the line that the user is told to run. */
  serverWords: string[]
}

const MAX_LOGINS = 3

export class LoginOffer {
  /** Stays once it has failed, so that the rest of a batch does not ask again. */
  #attempt?: Promise<void>
  /** How many logins have succeeded, and when the last did. */
  #count = 0
  #loggedInAt = -1
  readonly #scopesTried = new Set<string | undefined>()

  constructor(
    private readonly context: Context,
    private readonly target: Target,
    private readonly policy: LoginPolicy,
    private readonly mayAsk: boolean,
  ) {}

  /** Resolves when the request is worth sending again. `sentAt` is when it was sent, by `now()`. */
  async answer(refusal: CliError, challenge: Challenge, sentAt: number): Promise<void> {
    if (this.#loggedInAt > sentAt) return
    if (this.#attempt) return this.#attempt
    if (this.#count >= MAX_LOGINS || (challenge.needsScope && this.#scopesTried.has(challenge.scope))) {
      const hint = 'A new login did not help. Check that your account may do this, or tell the server’s operator.'
      throw new CliError('AUTH_FAILED', refusal.message, hint, refusal.facts)
    }
    const hasPerson = this.mayAsk && this.context.prompter.hasPerson
    // Client credentials go to a server only when the user has said so, which a quick "y" does not.
    if (!this.policy.isAutomatic && (!hasPerson || clientCredentialsOf(this.target.env)))
      throw this.#explain(refusal, challenge)
    return (this.#attempt = this.#logIn(refusal, challenge, hasPerson))
  }

  #explain(refusal: CliError, challenge: Challenge): CliError {
    const line = loginLine(this.policy.serverWords, challenge.needsScope ? challenge.scope : undefined)
    const hint = nextStep(challenge, clientCredentialsOf(this.target.env), line)
    return new CliError('AUTH_REQUIRED', refusal.message, hint, refusal.facts)
  }

  async #logIn(refusal: CliError, challenge: Challenge, hasPerson: boolean): Promise<void> {
    const {context, target} = this
    const name = oneLine(target.server.name)
    context.stderr.line(oneLine(refusal.message))
    if (!this.policy.isAutomatic && !(await context.prompter.confirm(`Log in to ${name} now?`)))
      throw this.#explain(refusal, challenge)
    const {logIn} = await import('../auth/login.js')
    const remote = remoteFor(target.server.entry, context, target.env)
    const {scope} = await logIn(context, remote, {
      challenge,
      identity: target.server.identity,
      mayPaste: hasPerson,
      opensBrowser: true,
      serverWords: this.policy.serverWords,
    })
    context.stderr.line(`Logged in to ${name}.`)
    this.#scopesTried.add(scope)
    if (challenge.needsScope) this.#scopesTried.add(challenge.scope)
    this.#count++
    this.#loggedInAt = now()
    this.#attempt = undefined
  }
}

function nextStep(
  {needsScope, resourceMetadataUrl}: Challenge,
  credentials: ClientCredentials | undefined,
  line: string,
): string {
  if (needsScope && credentials?.scope) return 'Add it to MCPCLI_CLIENT_SCOPE, or unset that.'
  if (!needsScope && credentials && !credentials.issuer)
    return `To use the client credentials here, name their issuer in MCPCLI_CLIENT_ISSUER, or run: ${line}`
  if (needsScope || resourceMetadataUrl) return `Pass --login, or run: ${line}`
  return `If it takes an API key, check what you pass with -H. For OAuth, pass --login, or run: ${line}`
}
