import {constants, createReadStream, openSync, readFileSync, statSync} from 'node:fs'

const SMALL_FILE_BYTES = 1 << 20

/** A file's bytes. A small one is read at once, which spares a cold start the set-up of a stream. */
export async function* openFile(path: string): AsyncGenerator<Buffer> {
  const stats = statSync(path)
  if (stats.isFile() && stats.size <= SMALL_FILE_BYTES) yield readFileSync(path)
  else if (stats.isFIFO() && process.platform === 'linux') yield* await openPipe(path)
  else yield* createReadStream(path)
}

/** A file stream waits for a pipe's writer in a thread, and a process cannot exit while one of its threads waits. */
async function openPipe(path: string): Promise<AsyncIterable<Buffer>> {
  const {Socket} = await import('node:net')
  return new Socket({fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false})
}
