// Keeps a busy bridge's memory flat. V8 doubles its space for new objects up to 32 MB while they keep coming, though
// nearly all that a bridge makes is gone by the next message.
import type {ConnectionEvent} from '../mcp/requester.js'

// V8 takes cached code only under the flags that it was made with, so the flag waits until all code has been loaded.
const MESSAGES_AT_START = 40

export class SmallHeap {
  #messages = 0

  readonly onEvent = ({type}: ConnectionEvent): void => {
    if (type === 'traffic' && ++this.#messages === MESSAGES_AT_START) void setGrowth(1)
  }

  /** Must come before the code cache is saved. */
  async restore(): Promise<void> {
    if (this.#messages >= MESSAGES_AT_START) await setGrowth(2)
  }
}

async function setGrowth(factor: number): Promise<void> {
  const {setFlagsFromString} = await import('node:v8')
  setFlagsFromString(`--semi-space-growth-factor=${factor}`)
}
