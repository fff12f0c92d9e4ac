// Keeps a busy bridge's memory flat. V8 lets its heap grow for as long as objects keep coming, though nearly all that
// a bridge makes is gone by the next message, or with its session.
import type {ConnectionEvent} from '../mcp/requester.js'

// V8 takes cached code only under the flags that it was made with, so they change once all code has been loaded.
const MESSAGES_AT_START = 40
const CONNECTIONS_PER_COLLECTION = 50

export class SmallHeap {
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
    if (type === 'traffic' && ++this.#messages === MESSAGES_AT_START) void setGrowth(1)
  }

  /** Must come before the code cache is saved. */
  async restore(): Promise<void> {
    if (this.#messages >= MESSAGES_AT_START) await setGrowth(2)
  }
}

async function exposeCollector(): Promise<() => void> {
  const [{setFlagsFromString}, {runInNewContext}] = await Promise.all([import('node:v8'), import('node:vm')])
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc') as () => void
  setFlagsFromString('--no-expose-gc')
  return collect
}

/** Sets how fast V8 grows its space for new objects. */
async function setGrowth(factor: number): Promise<void> {
  const {setFlagsFromString} = await import('node:v8')
  setFlagsFromString(`--semi-space-growth-factor=${factor}`)
}
