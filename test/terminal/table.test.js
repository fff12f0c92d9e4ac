import assert from 'node:assert/strict'

import fc from 'fast-check'
import stringWidth from 'string-width'

import {printTable} from '../../src/terminal/table.js'
import {rulerFor} from '../../src/text/width.js'
import {memoryContext} from '../lists/memory.js'
import {property} from '../support/properties.js'

async function table(rows, header, terminal) {
  const {printed, stdout} = memoryContext({env: {NO_COLOR: '1'}}, terminal)
  await printTable(stdout, rows, header)
  return printed.stdout
}

describe('tables', () => {
  it('have a header only on a terminal, and only above rows', async () => {
    const header = ['NAME', 'NOTE']
    assert.equal(await table([['a', 'b']], header), 'a  b\n')
    assert.equal(await table([['a', 'b']], header, {isTerminal: true}), 'NAME  NOTE\na     b\n')
    assert.equal(await table([], header, {isTerminal: true}), '')
  })

  it('align wide characters, emoji and combining accents', async () => {
    const rows = ['日本語', '👩‍👩‍👧', 'e\u0301', 'abc'].map((name) => [name, '|'])
    assert.equal(await table(rows), '日本語  |\n👩‍👩‍👧      |\ne\u0301       |\nabc     |\n')
  })

  it('cut the last column to the terminal, between characters', async () => {
    assert.equal(
      await table([['名', '字'.repeat(30)]], undefined, {columns: 30, isTerminal: true}),
      `名  ${'字'.repeat(12)}…\n`,
    )
  })

  const text = fc.string({unit: fc.constantFrom('a', '’', 'é', '日', '😀', 'e\u0301', '🇳🇴')})
  property(
    'fit any text, and leave alone one that fits',
    text,
    fc.integer({max: 12, min: 1}),
    async (cell, columns) => {
      const fitted = (await rulerFor([cell])).fit(cell, columns)
      assert.ok(stringWidth(fitted) <= columns)
      assert.equal(fitted === cell, stringWidth(cell) <= columns)
    },
  )
})
