import assert from 'node:assert/strict'
import {pathToFileURL} from 'node:url'

import {checkChange} from '../../src/plugins/manage.ts'
import {scenario} from '../support/sandbox.js'

function plan(box, plugins, change, ...words) {
  box.write('~/.local/share/mcpcli/package.json', {oclif: {plugins}})
  const warnings = []
  const context = {cwd: box.cwd, env: box.env, warn: (text) => warnings.push(text)}
  return {planned: checkChange(context, change, words), warnings}
}

describe('a plugin whose tarball is gone', () => {
  const gone = (box) => ({name: 'gone', url: `file:${box.cwd}/gone.tgz`})

  scenario('is named by an update, which goes on with the others', (box) => {
    const url = pathToFileURL(box.write('a b.tgz', '')).href
    const others = [{name: 'local', url}, {name: 'tagged', tag: 'next'}, 'plain', {name: 'linked', root: box.cwd}]
    assert.deepEqual(plan(box, others, 'update', '-v'), {planned: ['update', '-v'], warnings: []})
    const {planned, warnings} = plan(box, [gone(box), ...others], 'update', '-v')
    assert.deepEqual(planned, ['install', url, 'tagged@next', 'plain@latest', '-v'])
    assert.match(warnings.join('\n'), /^The plugin gone was installed from .*gone.tgz, which is gone.*$/)
    assert.equal(plan(box, [gone(box)], 'update').planned, undefined)
  })

  scenario('is not removed by a reset that should reinstall it', (box) => {
    assert.throws(() => plan(box, [gone(box)], 'reset', '--reinstall'), {code: 'PLUGIN', message: /gone.tgz/})
    assert.deepEqual(plan(box, [gone(box)], 'reset').planned, ['reset'])
  })
})
