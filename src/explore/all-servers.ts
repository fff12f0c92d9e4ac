// Does one piece of work on every trusted server, side by side.
import {type KnownServer, readCatalogue} from '../servers/catalogue.js'
import {readEntry} from '../servers/entry.js'
import {prepare} from '../servers/prepare.js'
import type {Server} from '../servers/server.js'
import {toCliError} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import type {Context} from '../terminal/context.js'
import {oneLine} from '../text/escape.js'

export interface Survey<T> {
  hasFailures: boolean
  /** In the order of the search. `server` is what --server takes. */
  results: Array<{server: string; value: T}>
}

const MOST_AT_ONCE = 16

/** Asks nothing. Each failure is a warning on stderr. */
export async function onAllServers<T>(
  context: Context,
  choice: {config?: string},
  work: (server: Server) => Promise<T>,
): Promise<Survey<T>> {
  const {signal, stderr} = context
  const {faults, servers} = await readCatalogue(context, choice)
  const broken = servers.filter(({state}) => state === 'broken')
  for (const text of [...faults.map(({message}) => message), ...broken.map(({reason}) => reason!)])
    stderr.warn(oneLine(text))
  const untrusted = servers.filter(({state}) => state === 'untrusted').map(({name}) => name)
  if (untrusted.length > 0)
    stderr.line(`Left out, until you run mcpcli servers trust: ${oneLine([...new Set(untrusted)].join(', '))}`)

  const chosen = withoutCopies(servers.filter(({id, state}) => id !== undefined && state === 'ready'))
  const results: Survey<T>['results'] = []
  const queue = chosen.entries()
  let hasFailures = faults.length + broken.length > 0
  const worker = async (): Promise<void> => {
    for (const [index, {id, listing}] of queue) {
      if (signal.aborted) return
      try {
        results[index] = {server: id!, value: await work(await prepare(context, listing, id!, false))}
      } catch (error) {
        hasFailures = true
        const {hint, message} = toCliError(error)
        if (!signal.aborted) stderr.warn(oneLine(`${id}: ${message} ${hint}`))
      }
    }
  }
  await Promise.all(Array.from({length: MOST_AT_ONCE}, worker))
  signal.throwIfAborted()
  return {hasFailures, results: results.filter(Boolean)}
}

/** People paste the same entry into each of their editors. */
function withoutCopies(servers: KnownServer[]): KnownServer[] {
  const seen = new Set<string>()
  return servers.filter(({listing, name}) => {
    const key = stringifyJson([name, listing.source.root, readEntry(listing)])
    return !seen.has(key) && seen.add(key)
  })
}
