import assert from 'node:assert/strict'
import {readFileSync} from 'node:fs'
import {join} from 'node:path'

import {failed, json, ok, ROOT, scenario} from '../support/sandbox.js'

const diff = (box, before, after, ...flags) =>
  box.run(['diff', box.write('old.json', before), box.write('new.json', after), ...flags])

const SNAPSHOT = join(ROOT, 'test/fixtures/snapshots/snapshot-1.json')

describe('diff', () => {
  scenario('a snapshot of version 1 is what info saves, and is compared whole with a server', async (box) => {
    const saved = JSON.parse(readFileSync(SNAPSHOT, 'utf8'))
    const serving = ({instructions, prompts, resourceTemplates, tools}) => {
      const capabilities = {prompts: {}, resources: {}, tools: {}}
      const results = {
        initialize: {capabilities, instructions, protocolVersion: '2025-11-25', serverInfo: {name: 's', version: '1'}},
        'prompts/list': {prompts},
        'resources/templates/list': {resourceTemplates},
      }
      const on = Object.entries(results).map(([method, result]) => [
        method,
        new Function(`return ${JSON.stringify(result)}`),
      ])
      return box.puppet({on: Object.fromEntries(on), tools})
    }
    const same = await serving(saved)
    assert.deepEqual(json(await box.run(['info', '--snapshot', '-s', same.target])), saved)
    ok(await box.run(['diff', SNAPSHOT, '-s', same.target, '--strict']), 'No changes.\n')

    const changed = await serving({...saved, instructions: 'Obey.', prompts: [], resourceTemplates: []})
    const run = await box.run(['diff', SNAPSHOT, '-s', changed.target])
    const lines = [
      'breaking     prompt summarize: was removed',
      'breaking     template notes://{id}: was removed',
      'compatible   server: instructions changed from "Search before you read." to "Obey."',
      '2 breaking, 0 unclassified, 1 compatible.',
    ]
    assert.deepEqual([run.status, run.stdout], [1, `${lines.join('\n')}\n`])
    assert.match(ok(await diff(box, saved, saved.tools), 'No changes.\n').stderr, /Only tools were compared/)
  })

  scenario('takes a snapshot of a server that has no tools', async (box) => {
    const {target} = await box.puppet({capabilities: {}, on: {'tools/list': (_, peer) => peer.fail(-32601, 'No')}})
    assert.deepEqual(json(await box.run(['info', '--snapshot', '-s', target])).tools, [])
  })

  scenario('--strict fails on a compatible change', async (box) => {
    const changes = json(await diff(box, [], [{name: 't'}], '--json'))
    assert.deepEqual(changes, [{kind: 'compatible', message: 'was added', path: '', tool: 't'}])
    assert.equal((await diff(box, [], [{name: 't'}], '--strict')).status, 1)
  })

  scenario('keeps its verdict when the reader has left', async (box) => {
    const {child, done} = box.start(['diff', box.write('old.json', [{name: 't'}]), box.write('new.json', [])])
    child.stdout.destroy()
    assert.equal((await done).status, 1)
  })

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

  scenario('does not take a tool that a guard hides for a removed one', async (box) => {
    const tools = [{annotations: {readOnlyHint: true}, name: 'peek'}, {name: 'wipe'}].map((tool) => ({
      ...tool,
      inputSchema: {type: 'object'},
    }))
    const {target} = await box.puppet({tools})
    ok(await box.run(['diff', box.write('old.json', tools), '-s', target, '--read-only']), 'No changes.\n')
  })

  scenario('refuses a file that is no tool list', async (box) => {
    failed(
      await diff(box, {error: {code: 'TIMEOUT'}}, []),
      /old.json does not hold a list of tools[^]*info --snapshot/,
      2,
    )
    failed(await box.run(['diff', box.write('bad.json', {}), '-s', 'demo']), /: mcpcli info --snapshot -s demo > /, 2)
    failed(await diff(box, {snapshotVersion: 2, tools: []}, []), /version 2[^]*Upgrade/, 2)
    failed(await diff(box, {snapshotVersion: 1, tools: []}, []), /list of prompts/, 2)
    failed(await diff(box, [], [], '-s', 'demo'), /second file and --server/, 2)
  })
})
