import assert from 'node:assert/strict'

import {readDeclaration} from '../../src/plugins/declarations.ts'

const sound = {module: './main.js', name: 'box'}
const read = (block) => readDeclaration({apiVersion: 1, ...block})

describe('a plugin’s declaration', () => {
  for (const [kind, key, meant] of [
    ['transports', 'shemes', 'schemes'],
    ['transports', 'scheme', 'schemes'],
    ['transports', 'ext', 'extensions'],
    ['renderers', 'mimetype', 'mimeType'],
    ['renderers', 'mime_type', 'mimeType'],
  ])
    it(`with the key ${key} is skipped and named, and its neighbour stays`, () => {
      const good = kind === 'renderers' ? {...sound, block: 'text'} : sound
      const {declaration, faults} = read({[kind]: [{...good, [key]: 'x'}, good]})
      assert.deepEqual(declaration[kind], [good])
      assert.deepEqual(faults, [`${kind}[0] has the key "${key}", which should be "${meant}"`])
    })

  it('names a misspelt list, and an entry that is no object', () => {
    assert.match(read({transport: [sound]}).faults.join(), /"transport", which should be "transports"/)
    assert.deepEqual(read({renderers: ['x']}).faults, ['renderers[0] must be an object'])
  })

  it('may have keys of its own', () => {
    const entry = {...sound, description: 'Boxes.'}
    const {declaration, faults} = read({homepage: 'x', transports: [entry]})
    assert.deepEqual([declaration.transports, faults], [[entry], []])
  })
})
