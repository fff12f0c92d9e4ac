// A command that moves to the keep-alive process starts again from its words. By then it may have emptied a pipe or
// given a warning. So until it is known to stay, a caller remembers what it read and what it said.
import {Readable} from 'node:stream'

import {MAX_MESSAGE_BYTES, tooLarge} from '../limits.js'
import type {Caller, InputStream} from '../terminal/context.js'
import type {Sink} from '../terminal/output.js'
import {isStdinPath} from '../terminal/process-caller.js'

interface Input {
  chunks: Buffer[]
  path: string
  rest: AsyncIterator<Buffer>
}

interface Recording {
  bytes: number
  inputs: Input[]
  notices: string[]
  original: Caller
}

const recordings = new WeakMap<Caller, Recording>()

export function recorded(original: Caller): Caller {
  const caller: Caller = {
    ...original,
    open(path) {
      const recording = recordings.get(caller)
      return recording ? record(recording, path) : original.open(path)
    },
    stderr: withWrite(original.stderr, (data) => {
      recordings.get(caller)?.notices.push(textOf(data))
      return original.stderr.write(data)
    }),
  }
  recordings.set(caller, {bytes: 0, inputs: [], notices: [], original})
  return caller
}

export function stopRecording(caller: Caller): void {
  recordings.delete(caller)
}

/** The same caller, as a command that starts again must see it. */
export function rewound(caller: Caller): Caller {
  const recording = recordings.get(caller)
  if (!recording) return caller
  stopRecording(caller)
  const {bytes, inputs, notices, original} = recording
  if (bytes > MAX_MESSAGE_BYTES) throw tooLarge('The input')

  const take = (isWanted: (path: string) => boolean): AsyncIterable<Buffer> | undefined => {
    const index = inputs.findIndex(({path}) => isWanted(path))
    return index === -1 ? undefined : replay(inputs.splice(index, 1)[0]!)
  }
  const earlierStdin = take(isStdinPath)
  const replayedStdin = earlierStdin && Readable.from(earlierStdin)
  const stdin = (): InputStream => replayedStdin ?? original.stdin()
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

async function* record(recording: Recording, path: string): AsyncGenerator<Buffer> {
  const input: Input = {chunks: [], path, rest: recording.original.open(path)[Symbol.asyncIterator]()}
  recording.inputs.push(input)
  for await (const chunk of {[Symbol.asyncIterator]: () => input.rest}) {
    if ((recording.bytes += chunk.length) <= MAX_MESSAGE_BYTES) input.chunks.push(chunk)
    yield chunk
  }
}

async function* replay({chunks, rest}: Input): AsyncGenerator<Buffer> {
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
