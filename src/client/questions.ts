// Answers a server's elicitation: from the flags, from a person, or not at all.
import {askForFields} from '../arguments/ask.js'
import {buildArguments} from '../arguments/build.js'
import type {ValuePair} from '../arguments/given.js'
import {CliError, hasCode, messageOf} from '../errors.js'
import {asString, type JsonObject} from '../json/values.js'
import {fieldNames, typeLabel, valueNotes} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../terminal/escape.js'

export interface Answers {
  acceptsDefaults: boolean
  declines: boolean
  /** Whether a person at the terminal may be asked. */
  mayAsk: boolean
  pairs: ValuePair[]
}

const DECLINE = {action: 'decline'}

export class Questions {
  /** How many were declined for want of an answer. */
  missed = 0
  #turn: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly context: Context,
    private readonly serverName: string,
    private readonly answers: Answers,
  ) {}

  /** One at a time, since there is one terminal. */
  answer(params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const answer = this.#turn.then(() =>
      params.mode === 'url' ? this.#answerUrl(params, signal) : this.#answerForm(params, signal),
    )
    this.#turn = answer.catch(() => {})
    return answer
  }

  /** The error to end with, if a question has been missed since `missed` was this count. */
  failure(since = 0): CliError | undefined {
    if (this.missed === since) return undefined
    const message = 'The server asked a question that was declined, so it may not have done its job.'
    return new CliError(
      'UNANSWERED',
      message,
      'Answer with --answer key=value or --accept-defaults, or pass --decline.',
    )
  }

  miss(params: JsonObject, why: string): JsonObject {
    const shape = Shape.of(params.requestedSchema)
    const describe = (name: string): string => {
      const notes = [
        typeLabel(shape.property(name)),
        shape.required.includes(name) && 'required',
        ...valueNotes(shape.property(name)),
      ]
      return `  --answer ${oneLine(name)}=… (${notes.filter(Boolean).join('; ')})`
    }
    this.missed++
    this.#show(params)
    this.context.stderr.line([...fieldNames(shape).map(describe), `Declined. ${why}`].join('\n'))
    return DECLINE
  }

  get #hasPerson(): boolean {
    return this.answers.mayAsk && this.context.prompter.hasPerson
  }

  async #answerForm(params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const shape = Shape.of(params.requestedSchema)
    const names = fieldNames(shape)
    const pairs = this.answers.pairs.filter(({key}) => names.includes(key) || names.includes(key.replace(/\[\]$/, '')))
    const defaults = names
      .map((name) => [name, shape.property(name).keyword('default')])
      .filter(([, value]) => value != null)
    let content = Object.fromEntries(defaults) as JsonObject
    try {
      content = {...content, ...buildArguments({pairs}, shape)}
    } catch (error) {
      return this.miss(params, messageOf(error))
    }

    const isComplete = shape.required.every((name) => Object.hasOwn(content, name))
    if (this.answers.acceptsDefaults || (pairs.length > 0 && isComplete)) return {action: 'accept', content}
    if (this.answers.declines) return DECLINE
    if (!this.#hasPerson)
      return this.miss(params, pairs.length > 0 ? 'A required answer is missing.' : 'Nobody is here to answer.')
    this.#show(params)
    return this.#askPerson(shape, content, signal)
  }

  async #answerUrl(params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    if (this.answers.declines) return DECLINE
    if (!this.#hasPerson) return this.miss(params, 'Only a person at a terminal can agree to open a URL.')
    const {isWebUrl, openBrowser} = await import('../terminal/browser.js')
    const url = asString(params.url) ?? ''
    if (!isWebUrl(url)) return this.miss(params, 'Only http and https URLs are opened.')
    this.#show(params)
    if (!(await this.context.prompter.confirm(`Open it, on ${new URL(url).host}, in your browser?`, signal)))
      return DECLINE
    await openBrowser(url, this.context)
    return {action: 'accept'}
  }

  async #askPerson(shape: Shape, known: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const {prompter, stderr} = this.context
    if (fieldNames(shape).length === 0)
      return (await prompter.confirm('Accept?', signal)) ? {action: 'accept', content: {}} : DECLINE
    stderr.line(stderr.paint.dim('Ctrl-D declines.'))
    let hasLeft = false
    const ask = async (prompt: string): Promise<string | undefined> => {
      const answer = await prompter.ask(prompt, {signal})
      hasLeft = answer === undefined
      return answer
    }
    try {
      const content = await askForFields(this.context, 'The form', shape, ask, known)
      return hasLeft ? DECLINE : {action: 'accept', content}
    } catch (error) {
      if (!hasCode(error, 'MISSING_ARGUMENT')) throw error
      stderr.line('Declined, since a required answer is missing.')
      return DECLINE
    }
  }

  #show({message, url}: JsonObject): void {
    const {stderr} = this.context
    stderr.line(`${stderr.paint.bold(`${oneLine(this.serverName)} asks:`)} ${asString(message) ?? ''}`)
    if (typeof url === 'string') stderr.line(`  ${oneLine(url)}`)
  }
}
