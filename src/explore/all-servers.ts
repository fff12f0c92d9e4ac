// Does one piece of work on every trusted server, side by side.
import {toCliError} from '../errors.js'
import {readCatalogue} from '../servers/catalogue.js'
import type {Server} from '../servers/server.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'

export interface Survey<T> {
  hasFailures: boolean
  /** In the order of the search. `server` is what --server takes. */
  results: Array<{server: string; value: T}>
}

const MOST_AT_ONCE = 16

/** Asks nothing. Each failure is a warning on stderr. `resolveInFull` runs the commands that were skipped. */
export async function onAllServers<T>(
  context: Context,
  choice: {config?: string; skipsCommands?: boolean},
  work: (server: Server, resolveInFull: () => Promise<Server>) => Promise<T>,
): Promise<Survey<T>> {
  const {signal, stderr} = context
  const {faults, servers} = await readCatalogue(context, choice)
  const broken = servers.filter(({state}) => state === 'broken')
  for (const text of [...faults.map(({message}) => message), ...broken.map(({reason}) => reason!)])
    stderr.warn(oneLine(text))
  const untrusted = servers.filter(({state}) => state === 'untrusted').map(({name}) => name)
  if (untrusted.length > 0)
    stderr.line(`Left out, until you run mcpcli servers trust: ${oneLine([...new Set(untrusted)].join(', '))}`)

  const chosen = servers.filter(({id, isCopy, state}) => id !== undefined && state === 'ready' && !isCopy)
  const results: Survey<T>['results'] = []
  const queue = chosen.entries()
  let hasFailures = faults.length + broken.length > 0
  const worker = async (): Promise<void> => {
    for (const [index, known] of queue) {
      if (signal.aborted) return
      try {
        results[index] = {server: known.id!, value: await work(await known.resolve(choice), () => known.resolve())}
      } catch (error) {
        hasFailures = true
        const {hint, message} = toCliError(error)
        if (!signal.aborted) stderr.warn(oneLine(`${known.id}: ${message} ${hint}`))
      }
    }
  }
  await Promise.all(Array.from({length: MOST_AT_ONCE}, worker))
  signal.throwIfAborted()
  return {hasFailures, results: results.filter(Boolean)}
}
