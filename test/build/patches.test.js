import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {join} from 'node:path'

import {PATCHES} from '../../scripts/bundle/patches.js'
import {applyPatches} from '../../scripts/bundle/patching.js'
import {ROOT, scenario} from '../support/sandbox.js'

const textOf = (file) => readFileSync(join(ROOT, 'node_modules', file), 'utf8')

describe('patches to dependencies', () => {
  scenario('each fails the build when one of its places has changed, or there is one more', (box) => {
    for (const patch of PATCHES) {
      const [file, count, pattern] = patch
      const applyTo = (text) => box.write(file, text) && applyPatches([patch], box.cwd)
      const [place] = textOf(file).match(pattern)
      assert.notEqual([...applyTo(textOf(file)).values()][0], textOf(file))
      const fewer = textOf(file).replace(new RegExp(pattern.source, 'm'), '')
      assert.throws(() => applyTo(fewer), {message: new RegExp(`${file} must match ${count} .* matches ${count - 1}`)})
      assert.throws(() => applyTo(`${textOf(file)}\n${place}\n`), {message: new RegExp(`matches ${count + 1}`)})
    }
  })

  scenario('so does a space added in oclif, or a file that is gone', (box) => {
    assert.throws(() => applyPatches(PATCHES, box.cwd), /no such file/)
    for (const [file] of PATCHES) box.write(file, textOf(file))
    applyPatches(PATCHES, box.cwd)
    const loader = '@oclif/core/lib/module-loader.js'
    box.write(loader, textOf(loader).replace('await import(', 'await import ('))
    assert.throws(() => applyPatches(PATCHES, box.cwd), /module-loader.js must match 3 places, and matches 2/)
  })
})
