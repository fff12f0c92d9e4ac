import assert from 'node:assert/strict'

import {failed, ok, scenario} from '../support/sandbox.js'

const diff = (box, before, after, ...flags) =>
  box.run(['diff', box.write('old.json', before), box.write('new.json', after), ...flags])

describe('diff', () => {
  scenario('compares a saved list with a live server, however the file was saved', async (box) => {
    const saved = ok(await box.run(['list', '--json', '-s', 'demo'])).stdout
    for (const content of [
      saved,
      Buffer.from(`\uFEFF${saved.replaceAll('\n', '\r\n')}`, 'utf16le'),
      JSON.stringify(JSON.parse(saved).reverse()),
    ])
      ok(await box.run(['diff', box.write('old.json', content), '-s', 'demo', '--strict']), 'No changes.\n')
    const run = await box.run(['diff', box.write('old.json', saved.replace('"add_numbers"', '"sum"')), '-s', 'demo'])
    assert.match(run.stdout, /^breaking +sum: was removed\ncompatible +add_numbers: was added\n/)
    assert.equal(run.status, 1)
  })

  scenario('refuses a file that is no tool list', async (box) => {
    failed(await diff(box, {error: {code: 'TIMEOUT'}}, []), /old.json does not hold a list of tools[^]*list --json/, 2)
    failed(await diff(box, [], [], '-s', 'demo'), /second file and --server/, 2)
  })
})
