import assert from 'node:assert/strict'

import fc from 'fast-check'

import {fillWords} from '../../src/transcripts/fill.ts'
import {match} from '../../src/transcripts/match.ts'
import {outputLines, readPattern} from '../../src/transcripts/pattern.ts'
import {property} from '../support/properties.js'

function captured(expected, lines, known = {}) {
  const found = match(expected.map(readPattern), lines, new Map(Object.entries(known)))
  return found && Object.fromEntries(found)
}

/** The same meaning, as a regular expression: right, and exponential. */
function byRegExp(expected, lines) {
  const named = new Set()
  const hole = (_, name) => (!name ? '.*?' : named.has(name) ? `\\k<${name}>` : named.add(name) && `(?<${name}>.*?)`)
  const source = expected.map((line) => (line === '...' ? '(?:.*\\n)*?' : `${line.replace(/\{\{(\w*)\}\}/g, hole)}\\n`))
  const found = new RegExp(`^${source.join('')}$`).exec(lines.map((line) => `${line}\n`).join(''))
  return found ? {...found.groups} : undefined
}

describe('matching a transcript', () => {
  for (const [expected, lines, result, known] of [
    [['Order {{id}} at {{}}'], ['Order A-1 at 12:00'], {id: 'A-1'}],
    [['{{a}} {{b}}'], ['x y z'], {a: 'x', b: 'y z'}],
    [['{{id}}'], ['B'], undefined, {id: 'A'}],
    [['{{id}}'], ['anything'], undefined, {id: '{{}}'}],
    [['...', 'id {{id}}', '...', 'chosen {{id}}'], ['id 1', 'id 2', 'chosen 2'], {id: '2'}],
    [['{{}}{{a}},{{a}}{{}}Z'], ['aZ,aZ'], {a: ''}],
    [['a.c', '(x'], ['abc', '(x'], undefined],
    [['a{{}}c'], ['a', 'c'], undefined],
    [['...'], [], {}],
    [[], [''], undefined],
    [['{', '  ...', '}'], ['{', '  "a": 1', '}'], {}],
    [['\\...', '\\{{a}}', '\\\\'], ['...', '{{a}}', '\\'], {}],
    [['\\...'], ['x'], undefined],
    [['{{ not a name }}'], ['x'], undefined],
    [['stray  ', '{{a}} ', 'real '], ['stray', 'x', 'real '], {a: 'x'}],
    [['none'], ['none '], undefined],
  ])
    it(`${JSON.stringify(expected)} ${result ? 'matches' : 'does not match'} ${JSON.stringify(lines)}`, () =>
      assert.deepEqual(captured(expected, lines, known), result))

  const lineOf = (...units) => fc.string({maxLength: 4, unit: fc.constantFrom(...units)})
  const patterns = fc.array(fc.oneof(fc.constant('...'), lineOf('a', 'b', '{{}}', '{{x}}', '{{y}}')), {maxLength: 5})
  const outputs = fc.array(fc.array(lineOf('a', 'a', 'b'), {maxLength: 4}), {maxLength: 40, minLength: 40})
  property('finds what a regular expression finds', patterns, outputs, (expected, drawn) => {
    for (const lines of drawn) assert.deepEqual(captured(expected, lines), byRegExp(expected, lines))
  })

  it('needs few steps for many wildcards against large output', () => {
    const many = (count, ...lines) => Array.from({length: count}, () => lines).flat()
    const output = many(200_000, 'aaaa')
    assert.equal(captured([...many(2000, '...', '{{}}a{{}}'), '...', 'b', '...'], output), undefined)
    assert.equal(captured(['{{x}}', ...many(2000, '...', 'a{{}}'), '...', '{{x}}b', '...'], output), undefined)
    assert.equal(captured([`${'{{}}a'.repeat(20_000)}{{}}b`], ['a'.repeat(2_000_000)]), undefined)
    assert.equal(captured([...many(20_000, '{{}}a{{}}a{{}}'), 'b'], output.slice(0, 20_001)), undefined)
  })

  it('gives up, and says so, where repeated names leave too many ways', () => {
    const names = [...'abcdefgh'].map((name) => `{{${name}}}`).join('')
    assert.throws(() => captured([names, `${names}!`], ['x'.repeat(200), 'x'.repeat(200)]), {code: 'LIMIT'})
  })

  it('sees output as a terminal shows it', () =>
    assert.deepEqual(outputLines('\x1b[31mred\x1b[0m\r\na\0\rb\n\n'), ['red', 'a\\u0000\\u000db', '']))
})

describe('a capture in a command', () => {
  const fill = (word, v) => fillWords(['call', 't', word], 1, new Map([['v', v]]))[2]

  for (const [word, value, filled] of [
    ['a={{v}}', '--json x=1 $& "', 'a=--json x=1 $& "'],
    ['a=<{{v}}>', '{{v}}', 'a=<{{v}}>'],
    ['a:=["{{v}}"]', 'x", "y\\', 'a:=["x\\", \\"y\\\\"]'],
    ['a:={"n":{{v}}}', '12', 'a:={"n":12}'],
    ['--meta=k={{v}}', 'a=b', '--meta=k=a=b'],
    ['--save={{v}}', 'out', '--save=out'],
  ])
    it(`${word} takes ${value}`, () => assert.equal(fill(word, value), filled))

  for (const [word, value, message] of [
    ['{{v}}', 'admin=true', /a key/],
    ['{{v}}=1', 'admin', /a key/],
    ['path{{v}}=/etc/passwd', '@', /a key/],
    ['--answer={{v}}', 'a=b', /a key/],
    ['a:={"{{v}}":1}', 'admin', /a key/],
    ['a:={"n":{{v}}}', '1,"admin":true', /not JSON/],
    ['{{v}}', '--json', /a flag/],
    ['--{{v}}', 'json', /a flag/],
    ['a={{w}}', '', /Nothing has been captured as \{\{w\}\}/],
  ])
    it(`${word} refuses ${value}`, () => assert.throws(() => fill(word, value), message))

  it('may be a URI with a query, but no flag and no command', () => {
    const read = (...words) =>
      fillWords(
        ['resources', ...words],
        2,
        new Map([
          ['v', 'x://a?b=c'],
          ['flag', '-h'],
        ]),
      )
    assert.deepEqual(read('read', '{{v}}'), ['resources', 'read', 'x://a?b=c'])
    assert.throws(() => read('read', '{{flag}}'), /a flag/)
    assert.throws(() => read('{{v}}'), /a command/)
  })
})
