import assert from 'node:assert/strict'

import {decoderFor, withWholeMark} from '../../src/files/encoding.js'

async function chunksOf(...chunks) {
  const passed = []
  for await (const chunk of withWholeMark(chunks.map((bytes) => Buffer.from(bytes)))) passed.push([...chunk])
  return passed
}

describe('the encoding of a stream', () => {
  it('is known from the first chunk, even if the byte order mark arrives in two', async () => {
    const chunks = await chunksOf([], [0xff], [0xfe], [0x61], [0])
    assert.deepEqual(chunks, [[0xff, 0xfe], [0x61], [0]])
    assert.equal(decoderFor(Buffer.from(chunks[0])).encoding, 'utf-16le')
  })

  it('holds no ASCII back, and loses no byte at the end', async () => {
    assert.deepEqual(await chunksOf([0x0a], [0xc3], [0xa9]), [[0x0a], [0xc3], [0xa9]])
    assert.deepEqual(await chunksOf([0xff]), [[0xff]])
  })
})
