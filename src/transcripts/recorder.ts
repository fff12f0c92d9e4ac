// Takes the stdout and the failure of a command, in place of the user.
import {type CliError, toCliError} from '../errors.js'
import type {Context} from '../terminal/context.js'
import {Notices} from '../terminal/notices.js'
import {Output, type Sink} from '../terminal/output.js'
import {report} from '../terminal/report.js'
import type {Outcome} from './judge.js'

const pipe = (write: Sink['write']): Sink => ({columns: 80, isTerminal: false, write})

export class Recorder {
  /** The user's in all but stdout, so warnings and the server's log under -v still show. */
  readonly context: Context
  #chunks: Buffer[] = []
  #error?: CliError
  /** For printing a failure: its JSON is output, and its text goes nowhere. */
  readonly #muted: Context

  constructor(user: Context) {
    const sink = pipe((chunk) => Promise.resolve(void this.#chunks.push(Buffer.from(chunk))))
    // A limit that the user has set for their own reading must not cut what is compared.
    const env = {...user.env, MCPCLI_MAX_OUTPUT: undefined}
    this.context = withMembers(user, {env, stdout: new Output(sink, false, user.interrupts)})
    const stderr = new Notices(
      pipe(() => Promise.resolve()),
      false,
    )
    this.#muted = withMembers(this.context, {secrets: user.secrets, stderr})
  }

  readonly report: typeof report = (thrown, _context, asJson) => {
    this.#error ??= toCliError(thrown)
    return report(thrown, this.#muted, asJson)
  }

  /** What has come since the last time. */
  take(): Omit<Outcome, 'hasFailed'> {
    const taken = {error: this.#error, stdout: Buffer.concat(this.#chunks).toString()}
    this.#chunks = []
    this.#error = undefined
    return taken
  }
}

function withMembers(original: Context, members: Partial<Context>): Context {
  return Object.create(original, Object.getOwnPropertyDescriptors(members)) as Context
}
