import {Writable} from 'node:stream'
import {finished} from 'node:stream/promises'

import {StdioServerTransport} from '@modelcontextprotocol/sdk/server/stdio.js'

import type {Context} from '../terminal/context.js'
import {abortable} from '../waiting.js'
import {createDemoServer} from './server.js'

/** Serves until the input ends. */
export async function serveStdio({caller, signal, stdout}: Context): Promise<void> {
  const output = new Writable({
    write: (chunk: Buffer, _encoding, done): void =>
      void stdout.bytes(chunk).then(
        () => done(),
        () => done(),
      ),
  })
  await createDemoServer().connect(new StdioServerTransport(caller.stdin(), output))
  await abortable(finished(caller.stdin()), signal)
}
