import type {Message, TransportContext} from '../index.js'

/** Delivers the message in a line or an event. Text that is no JSON is noise; text past a limit throws. */
export function deliverText(text: string, context: TransportContext, deliver: (message: Message) => void): void {
  const json = text.trim()
  if (json === '') return
  let message: unknown
  try {
    message = context.parse(json)
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error
    // A print with no newline, or a progress bar, ends up in front of the next message.
    const start = json.search(/\{\s*"(?:jsonrpc|result|id|method)"\s*:/)
    context.forgive('noise', start > 0 ? json.slice(0, start) : json)
    if (start > 0) deliverText(json.slice(start), context, deliver)
    return
  }
  deliver(message)
}
