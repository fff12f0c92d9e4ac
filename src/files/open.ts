import {createReadStream, readFileSync, statSync} from 'node:fs'

const SMALL_FILE_BYTES = 1 << 20

/** A file's bytes. A small one is read at once, which spares a cold start the set-up of a stream. */
export async function* openFile(path: string): AsyncGenerator<Buffer> {
  const stats = statSync(path)
  if (stats.isFile() && stats.size <= SMALL_FILE_BYTES) yield readFileSync(path)
  else yield* createReadStream(path)
}
