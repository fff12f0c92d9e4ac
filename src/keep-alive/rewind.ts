// A command that moves to the keep-alive process starts again from its words. By then it may have emptied a pipe or
// given a warning. So until it is known to stay, a caller remembers what it read and what it said.
import {Readable} from 'node:stream'

import {isStdinPath} from '../files/devices.js'
import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'
import type {Caller, InputStream} from '../terminal/context.js'
import type {Sink} from '../terminal/output.js'

interface Input {
  chunks: Buffer[]
  path: string
  rest: AsyncIterator<Buffer>
}

interface History {
  bytes: number
  inputs: Input[]
  notices: string[]
  original: Caller
}

const histories = new WeakMap<Caller, History>()

export function rewindable(original: Caller): Caller {
  const caller: Caller = {
    ...original,
    open(path) {
      const history = histories.get(caller)
      return history ? remember(history, path) : original.open(path)
    },
    stderr: withWrite(original.stderr, (data) => {
      histories.get(caller)?.notices.push(textOf(data))
      return original.stderr.write(data)
    }),
  }
  histories.set(caller, {bytes: 0, inputs: [], notices: [], original})
  return caller
}

/** For a command that is known to stay in this process. */
export function forgoRewind(caller: Caller): void {
  histories.delete(caller)
}

/** The same caller, as a command that starts again must see it. */
export function rewound(caller: Caller): Caller {
  const history = histories.get(caller)
  if (!history) return caller
  forgoRewind(caller)
  const {bytes, inputs, notices, original} = history
  if (bytes > MAX_MESSAGE_BYTES) throw tooLarge('The input')

  const take = (isWanted: (path: string) => boolean): AsyncIterable<Buffer> | undefined => {
    const index = inputs.findIndex(({path}) => isWanted(path))
    return index === -1 ? undefined : readAgain(inputs.splice(index, 1)[0]!)
  }
  const earlierStdin = take(isStdinPath)
  const rewoundStdin = earlierStdin && Readable.from(earlierStdin)
  const stdin = (): InputStream => rewoundStdin ?? original.stdin()
  return {
    ...original,
    open: (path) => (isStdinPath(path) ? stdin() : (take((other) => other === path) ?? original.open(path))),
    stderr: withWrite(original.stderr, async (data) => {
      const index = notices.length > 0 ? notices.indexOf(textOf(data)) : -1
      if (index === -1) await original.stderr.write(data)
      else notices.splice(index, 1)
    }),
    stdin,
  }
}

async function* remember(history: History, path: string): AsyncGenerator<Buffer> {
  const input: Input = {chunks: [], path, rest: history.original.open(path)[Symbol.asyncIterator]()}
  history.inputs.push(input)
  for await (const chunk of {[Symbol.asyncIterator]: () => input.rest}) {
    if ((history.bytes += chunk.length) <= MAX_MESSAGE_BYTES) input.chunks.push(chunk)
    yield chunk
  }
}

async function* readAgain({chunks, rest}: Input): AsyncGenerator<Buffer> {
  yield* chunks.splice(0)
  yield* {[Symbol.asyncIterator]: () => rest}
}

function textOf(data: string | Uint8Array): string {
  return typeof data === 'string' ? data : Buffer.from(data).toString()
}

function withWrite(sink: Sink, write: Sink['write']): Sink {
  return {
    get columns(): number {
      return sink.columns
    },
    isTerminal: sink.isTerminal,
    write,
  }
}
