// Answers a server's elicitation: from the flags, from a person, or not at all.
import type {ValuePair} from '../arguments/raw.js'
import {messageOf} from '../errors.js'
import {asString, type JsonObject} from '../json/values.js'
import {DECLINE} from '../mcp/server-requests.js'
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

export class Elicitation {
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

  /** One at a time, since there is one terminal. Undefined when there is no answer to give. */
  answer(params: JsonObject, signal: AbortSignal): Promise<JsonObject | undefined> {
    this.#open++
    const answer = this.#turn.then(() =>
      params.mode === 'url' ? this.#answerUrl(params, signal) : this.#answerForm(params, signal),
    )
    this.#turn = answer.catch(() => {}).finally(() => this.#open--)
    return answer
  }

  /** For a question that was declined because it may have been another caller's. */
  showShared(params: JsonObject): void {
    this.#miss(
      params,
      'Several callers share this server, and it does not say whose call the question is about. Call it alone, or without --keep-alive.',
    )
  }

  get #hasPerson(): boolean {
    return this.answers.mayAsk && this.context.prompter.hasPerson
  }

  async #answerForm(params: JsonObject, signal: AbortSignal): Promise<JsonObject | undefined> {
    const {prompter, stderr} = this.context
    const form = new (await import('./form.js')).Form(params.requestedSchema)
    let given: JsonObject
    try {
      given = form.take(this.answers.pairs)
    } catch (error) {
      return this.#miss(params, messageOf(error))
    }

    const isAnswered = this.answers.acceptsDefaults || Object.keys(given).length > 0
    const known = {...form.defaults, ...given}
    const missing = form.missing(known)
    if (isAnswered && missing.length === 0) return {action: 'accept', content: known}
    if (this.answers.declines) return DECLINE
    if (!this.#hasPerson)
      return this.#miss(params, isAnswered ? `No answer for ${missing.join(', ')}.` : 'Nobody is here to answer.')

    this.#show(params)
    if (form.names.length === 0)
      return (await prompter.confirm('Accept?', signal)) ? {action: 'accept', content: {}} : DECLINE
    stderr.line(stderr.paint.dim('Ctrl-D declines.'))
    const content = await form.fillIn(this.context, given, signal)
    if (!content) stderr.line('Declined.')
    return content ? {action: 'accept', content} : DECLINE
  }

  async #answerUrl(params: JsonObject, signal: AbortSignal): Promise<JsonObject | undefined> {
    if (this.answers.declines) return DECLINE
    if (!this.#hasPerson) return this.#miss(params, 'Only a person at a terminal can agree to open a URL.')
    const {isWebUrl, openBrowser} = await import('../terminal/browser.js')
    const url = asString(params.url) ?? ''
    if (!isWebUrl(url)) return this.#miss(params, 'Only http and https URLs are opened.')
    this.#show(params)
    if (!(await this.context.prompter.confirm(`Open it, on ${new URL(url).host}, in your browser?`, signal)))
      return DECLINE
    await openBrowser(url, this.context)
    return {action: 'accept'}
  }

  /** Shows the question, and how it could be answered. */
  #miss(params: JsonObject, why: string): undefined {
    const shape = Shape.of(params.requestedSchema)
    const describe = (name: string): string => {
      const notes = [
        typeLabel(shape.property(name)),
        shape.required.includes(name) && 'required',
        ...valueNotes(shape.property(name)),
      ]
      return `  --answer ${oneLine(name)}=… (${notes.filter(Boolean).join('; ')})`
    }
    this.#show(params)
    this.context.stderr.line([...fieldNames(shape).map(describe), `Unanswered. ${oneLine(why)}`].join('\n'))
    return undefined
  }

  #show({message, url}: JsonObject): void {
    const {stderr} = this.context
    stderr.line(`${stderr.paint.bold(`${oneLine(this.serverName)} asks:`)} ${asString(message) ?? ''}`)
    // As a browser would read it: a host in look-alike letters shows as punycode.
    if (typeof url === 'string') stderr.line(`  ${oneLine(URL.canParse(url) ? new URL(url).href : url)}`)
  }
}
