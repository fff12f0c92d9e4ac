// Seeded property tests. SEED=N tries other cases.
import fc from 'fast-check'

/** Like mocha's `it`: the last argument must hold for every draw from the ones before it. */
export function property(title, ...arbitrariesAndCheck) {
  const check = arbitrariesAndCheck.pop()
  it(title, () =>
    fc.assert(
      fc.asyncProperty(...arbitrariesAndCheck, async (...values) => void (await check(...values))),
      {numRuns: 300, seed: Number(process.env.SEED ?? 1)},
    ),
  )
}

/** Any well-formed text, with plenty of what JSON and line framing must treat with care. */
export const anyText = fc.string({
  unit: fc.oneof(fc.string({maxLength: 1, minLength: 1, unit: 'binary'}), fc.constantFrom(...'"\\\n\r{}[],:=@ 19é😀')),
})

/** JSON as JSON.parse would give it. */
export const anyJson = fc.jsonValue({stringUnit: 'binary'}).map((value) => JSON.parse(JSON.stringify(value)))

export const cutPoints = fc.array(fc.nat(), {maxLength: 30})

/** The bytes in pieces, cut at any offset, in the middle of a character too. */
export function cutAt(bytes, points) {
  const offsets = [0, ...points.map((point) => point % (bytes.length + 1)).sort((a, b) => a - b), bytes.length]
  return offsets.slice(1).map((end, index) => bytes.subarray(offsets[index], end))
}
