// Finds the messages in what a server wrote, among whatever else it printed there.
import {endOfObject} from '../../json/scan.js'
import {isObject, type JsonObject} from '../../json/values.js'
import type {Message, TransportContext} from '../../plugin-api.js'

export const SERVER_MESSAGE = 'A message from the server'

// Making an error for each line of a chatty server would cost more than reading it.
const NOT_JSON = new SyntaxError('Not JSON')
const MESSAGE_START = /\{\s*"(?:jsonrpc|result|id|method)"\s*:/
const REPLY_START = /^\{\s*"jsonrpc"\s*:\s*"2\.0"\s*,\s*(?:"id"\s*:\s*"?\d+"?\s*,\s*)?"result"\s*:/

/** Delivers the messages in a line or an event. Text that is no JSON is noise; text past a limit throws. */
export function deliverText(text: string, context: TransportContext, deliver: (message: Message) => void): void {
  const whole = text.trim()
  if (whole === '') return
  const message = /^[[{]/.test(whole) ? tryParse(whole, context) : NOT_JSON
  if (!(message instanceof SyntaxError)) return deliver(message)
  // Waiting on would end in a timeout that hides the cause, such as a NaN from Python.
  if (REPLY_START.test(whole) && endOfObject(whole) === whole.length) throw brokenReply(message, context)

  // A print with no newline, or a progress bar, ends up on the line of a message.
  for (const part of splitAtObjects(whole)) {
    const found = part.startsWith('{') ? tryParse(part, context) : NOT_JSON
    if (found instanceof SyntaxError) context.forgive('noise', part)
    else deliver(found)
  }
}

/** The messages in an event or a body, those of a batch one by one. */
export function messagesIn(text: string, context: TransportContext): JsonObject[] {
  const messages: unknown[] = []
  deliverText(text, context, (message) => messages.push(message))
  return messages.flat().filter(isObject)
}

function tryParse(text: string, context: TransportContext): unknown {
  try {
    return context.parse(text)
  } catch (error) {
    if (error instanceof SyntaxError) return error
    throw error
  }
}

/** Each object that may be a message, and the text between them. */
function* splitAtObjects(text: string): Generator<string> {
  for (let rest = text; rest !== '';) {
    const start = rest.search(MESSAGE_START)
    const end = (start > 0 ? start : start === 0 ? endOfObject(rest) : undefined) ?? rest.length
    yield rest.slice(0, end)
    rest = rest.slice(end).trimStart()
  }
}

function brokenReply({message}: SyntaxError, context: TransportContext): Error {
  const hint = 'The fault is in how the server writes JSON. Tell its authors.'
  // The excerpt that V8 quotes could cut a credential in two, and so unmask it.
  const reason = message.replace(/, (?:\.\.\.)?".*/s, '')
  return context.error('PROTOCOL', `The server’s reply is not valid JSON: ${reason}.`, {hint})
}
