// Answers a server's elicitation: from the flags, from a person, or not at all.
import type {ValuePair} from '../arguments/given.js'
import {CliError, messageOf} from '../errors.js'
import {asArray, asObject, asString, type JsonObject} from '../json/values.js'
import {fieldNames, typeLabel, valueNotes} from '../schema/describe.js'
import {Shape} from '../schema/shape.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'

export interface Answers {
  acceptsDefaults: boolean
  declines: boolean
  /** Whether a person at the terminal may be asked. */
  mayAsk: boolean
  pairs: ValuePair[]
}

export const PAGES_REQUIRED = -32042
const DECLINE = {action: 'decline'}

export class Questions {
  /** How many were declined for want of an answer. */
  missed = 0
  #open = 0
  #turn: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly context: Context,
    private readonly serverName: string,
    private readonly answers: Answers,
  ) {}

  /** While it is, nothing else may draw on the terminal. */
  get isAsking(): boolean {
    return this.#open > 0
  }

  /** One at a time, since there is one terminal. */
  answer(params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    this.#open++
    const answer = this.#turn.then(() =>
      params.mode === 'url' ? this.#answerUrl(params, signal) : this.#answerForm(params, signal),
    )
    this.#turn = answer.catch(() => {}).finally(() => this.#open--)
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
    this.context.stderr.line([...fieldNames(shape).map(describe), `Declined. ${oneLine(why)}`].join('\n'))
    return DECLINE
  }

  /** A legacy server may refuse a request until some pages have been visited. Resolves to the error to end with. */
  async offerPages(refusal: unknown, signal: AbortSignal): Promise<CliError> {
    for (const page of asArray(asObject(refusal).elicitations))
      await this.answer({...asObject(page), mode: 'url'}, signal)
    const message = `${oneLine(this.serverName)} needs you to visit a page before it does this.`
    return new CliError('UNANSWERED', message, 'Finish there, and run the command again.', {rpcCode: PAGES_REQUIRED})
  }

  get #hasPerson(): boolean {
    return this.answers.mayAsk && this.context.prompter.hasPerson
  }

  async #answerForm(params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const {prompter, stderr} = this.context
    const form = new (await import('./form.js')).Form(params.requestedSchema)
    let given: JsonObject
    try {
      given = form.take(this.answers.pairs)
    } catch (error) {
      return this.miss(params, messageOf(error))
    }

    const isAnswered = Object.keys(given).length > 0
    const known = {...form.defaults, ...given}
    const missing = form.missing(known)
    if (this.answers.acceptsDefaults || (isAnswered && missing.length === 0)) return {action: 'accept', content: known}
    if (this.answers.declines) return DECLINE
    if (!this.#hasPerson)
      return this.miss(params, isAnswered ? `No answer for ${missing.join(', ')}.` : 'Nobody is here to answer.')

    this.#show(params)
    if (form.names.length === 0)
      return (await prompter.confirm('Accept?', signal)) ? {action: 'accept', content: {}} : DECLINE
    stderr.line(stderr.paint.dim('Ctrl-D declines.'))
    const content = await form.fillIn(this.context, given, signal)
    if (!content) stderr.line('Declined.')
    return content ? {action: 'accept', content} : DECLINE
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

  #show({message, url}: JsonObject): void {
    const {stderr} = this.context
    stderr.line(`${stderr.paint.bold(`${oneLine(this.serverName)} asks:`)} ${asString(message) ?? ''}`)
    // As a browser would read it: a host in look-alike letters shows as punycode.
    if (typeof url === 'string') stderr.line(`  ${oneLine(URL.canParse(url) ? new URL(url).href : url)}`)
  }
}
