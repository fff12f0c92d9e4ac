// Sends the user to the authorisation server, and waits for the answer: from the browser, or pasted.
import {CliError} from '../errors.js'
import {FOREVER_MS} from '../limits.js'
import {hasBrowser, openBrowser} from '../terminal/browser.js'
import type {Context} from '../terminal/context.js'
import {abortable, deferred} from '../waiting.js'
import type {Callback} from './callback.js'

export interface BrowserOptions {
  /** Whether stdin is free for the redirected URL. */
  mayPaste: boolean
  opensBrowser: boolean
  /** 0 waits for ever. */
  waitSeconds?: number
}

const DEFAULT_WAIT_SECONDS = 300

export async function authorizeInBrowser(
  context: Context,
  url: URL,
  callback: Callback,
  {mayPaste, opensBrowser, waitSeconds = DEFAULT_WAIT_SECONDS}: BrowserOptions,
): Promise<URLSearchParams> {
  const {signal, stderr} = context
  signal.throwIfAborted()
  const isForwarded = callback.forward(url)
  const tries = !isForwarded && opensBrowser && hasBrowser(context.env)
  if (isForwarded) stderr.line('The login goes on in the same tab. If it does not, go to:')
  else if (tries) stderr.line('Opening your browser to log in. If it does not open, go to:')
  else stderr.line('To log in, open this URL in a browser:')
  // Not masked: it holds nothing that the browser may not see, and is of no use with a piece missing.
  await stderr.sink.write(`\n  ${url.href}\n\n`).catch(() => {})
  const isOpen = isForwarded || (tries && (await openBrowser(url.href, context)))

  const givenUp = deferred<never>()
  const done = new AbortController()
  const giveUp = (): void => {
    const hint =
      'For a browser on another machine use --no-browser, and for more time --timeout. If the provider refused the ' +
      `redirect to ${callback.url}, give the registered one: mcpcli auth login --redirect-uri URI`
    givenUp.reject(new CliError('TIMEOUT', `No answer came back from the browser within ${waitSeconds} s.`, hint))
  }
  const timer = setTimeout(giveUp, Math.min(waitSeconds * 1000 || Infinity, FOREVER_MS))
  // The listener stays, for a browser on this machine or a forwarded port.
  const pasting = mayPaste && !isOpen ? takePaste(context, callback, done.signal).catch(givenUp.reject) : undefined
  try {
    return await abortable(Promise.race([callback.answer, givenUp.promise]), signal)
  } finally {
    clearTimeout(timer)
    done.abort()
    await pasting
  }
}

async function takePaste({prompter, stderr}: Context, callback: Callback, signal: AbortSignal): Promise<void> {
  stderr.line(`A browser on another machine ends on a page that does not load, at ${callback.url}.`)
  const failure = (message: string): CliError => new CliError('AUTH_FAILED', message, 'Start the login again.')
  for (;;) {
    const line = await prompter.ask('Paste its whole address here (it is not shown): ', {isSecret: true, signal})
    if (line === undefined && (prompter.hasPerson || callback.wasPasted)) throw failure('The login was given up.')
    const text = line?.trim()
    if (text === undefined) return
    // Some browsers leave the scheme out of what is copied.
    if (callback.accept(text.replace(/^(?!http)/, 'http://'))) {
      callback.wasPasted = true
      return
    }
    if (text === '') continue
    const message = 'That is not the address that this login ends on: its state is missing or different.'
    if (!prompter.hasPerson) throw failure(message)
    stderr.line(message)
  }
}
