// Tunes V8 for a bridge or a batch, which runs the same little code for each message and keeps nearly nothing.
import type {ConnectionEvent} from '../mcp/requester.js'

// V8 takes cached code only under the flags that it was made with, so they change once all code has been loaded.
const MESSAGES_AT_START = 40
const CONNECTIONS_PER_COLLECTION = 50

const FLAGS = [
  // The space for new objects would grow for as long as they keep coming.
  {name: 'semi-space-growth-factor', tuned: 1, usual: 2},
  // Node 20 optimises a function only after thousands of messages. Later versions lack the flag.
  ...(process.version.startsWith('v20.') ? [{name: 'interrupt-budget', tuned: 12_000, usual: 67_584}] : []),
]

/** The keep-alive process has other work too, so it is left alone. */
export function tuningFor({connections}: {connections?: unknown}): Tuning | undefined {
  return connections ? undefined : new Tuning()
}

export class Tuning {
  #collect?: () => void
  #connections = 0
  #messages = 0

  /** Only a full collection frees a connection, and V8 would let thousands gather first. */
  async noteRelease(): Promise<void> {
    if (++this.#connections % CONNECTIONS_PER_COLLECTION !== 0) return
    this.#collect ??= await exposeCollector()
    this.#collect()
  }

  readonly onEvent = ({type}: ConnectionEvent): void => {
    if (type === 'traffic' && ++this.#messages === MESSAGES_AT_START) void setFlags('tuned')
  }

  /** Must come before the code cache is saved. */
  async restore(): Promise<void> {
    if (this.#messages >= MESSAGES_AT_START) await setFlags('usual')
  }
}

async function exposeCollector(): Promise<() => void> {
  const [{setFlagsFromString}, {runInNewContext}] = await Promise.all([import('node:v8'), import('node:vm')])
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc') as () => void
  setFlagsFromString('--no-expose-gc')
  return collect
}

async function setFlags(value: 'tuned' | 'usual'): Promise<void> {
  const {setFlagsFromString} = await import('node:v8')
  for (const flag of FLAGS) setFlagsFromString(`--${flag.name}=${flag[value]}`)
}
