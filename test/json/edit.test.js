import assert from 'node:assert/strict'

import fc from 'fast-check'

import {parseDocument} from '../../src/json/document.ts'
import {addMember, removeMember} from '../../src/json/edit.ts'

const RUNS = {numRuns: 500, seed: 5}
const gap = fc
  .array(fc.constantFrom(' ', '\n', '\r\n', '\t', '/*KEEP,}*/', '//KEEP,"\n'), {maxLength: 3})
  .map((parts) => parts.join(''))
const name = fc.constantFrom('a', 'b', 'c.d', '"é', '__proto__')
const value = fc.constantFrom('{}', '{"x": [1, "//,}"]}', 'null')
const member = fc
  .tuple(gap, name, value, gap)
  .map(([before, key, json, after]) => `${before}${JSON.stringify(key)}: ${json}${after}`)
const file = fc
  .tuple(gap, fc.array(member, {maxLength: 4}), fc.boolean(), gap, gap)
  .map(([top, members, hasComma, end, bottom]) => {
    const comma = hasComma && members.length > 0 ? ',' : ''
    return `${top}{"other": 1, "s": {${members.join(',')}${comma}${end}}${bottom}}${bottom}`
  })

const comments = (text) => text.split('KEEP').length
const membersOf = (text) => Object.entries(parseDocument(text).s)

describe('editing JSON text', () => {
  it('adds a member, and keeps the others and every comment', () =>
    fc.assert(
      fc.property(file, (text) => {
        const edited = addMember(text, ['s', 'new'], {args: ['\n']})
        assert.deepEqual(membersOf(edited), [...membersOf(text), ['new', {args: ['\n']}]])
        assert.equal(comments(edited), comments(text))
      }),
      RUNS,
    ))

  it('removes a member each time that it occurs, and keeps the others and every comment', () =>
    fc.assert(
      fc.property(file, name, (text, key) => {
        const edited = removeMember(text, ['s', key])
        assert.deepEqual(
          membersOf(edited),
          membersOf(text).filter(([other]) => other !== key),
        )
        assert.equal(comments(edited), comments(text))
      }),
      RUNS,
    ))

  it('adds the objects that are missing on the way', () => {
    for (const text of ['', '// only this', '{}', '{"s": null}', '{ // why\n}'])
      assert.deepEqual(parseDocument(addMember(text, ['s', 'a'], 1)), {s: {a: 1}})
  })
})
