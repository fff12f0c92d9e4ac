import assert from 'node:assert/strict'

import {parse} from '@oclif/core/parser'
import fc from 'fast-check'

import {parseWords} from '../../src/cli/parse.ts'
import {lineMeant, wordsForDescribe} from '../../src/cli/tool-help.ts'
import Call from '../../src/commands/call.ts'
import Describe from '../../src/commands/describe.ts'
import {COMMANDS} from '../../src/commands.ts'
import {matchCommand} from '../../src/text/command-id.ts'
import {Secrets} from '../../src/text/secrets.ts'
import {property} from '../support/properties.js'
import {failed, ok, scenario} from '../support/sandbox.js'

const IDS = [...Object.keys(COMMANDS), 'plugins']
const CALL = {args: Call.args, flags: Call.flags, id: 'call', strict: false, usage: Call.usage}

describe('finding a command', () => {
  it('takes the longest name, in words or with colons', () => {
    const ids = ['a', 'a:b:c', 'd:e']
    assert.deepEqual(matchCommand(['a', 'b', 'c', 'd'], ids), {id: 'a:b:c', rest: ['d']})
    assert.deepEqual(matchCommand(['a:b', 'c'], ids), {id: 'a:b:c', rest: []})
    assert.deepEqual(matchCommand(['a', 'b', 'x'], ids), {id: 'a', rest: ['b', 'x']})
    for (const words of [[], ['d'], ['constructor'], ['x', 'a']]) assert.equal(matchCommand(words, ids), undefined)
  })

  it('knows the names that other clients use', () => {
    for (const [typed, meant] of Object.entries({
      'tools -s x': 'list -s x',
      'tools list': 'list',
      'tools call t a=1': 'call t a=1',
      'tools-call t': 'call t',
      'list-tools': 'list',
      list_prompts: 'prompts list',
      'resources/read x://a': 'resources read x://a',
    }))
      assert.equal(lineMeant('', typed.split(' '), IDS), `mcpcli ${meant}`)
    assert.equal(lineMeant('plugins', ['list', '--json'], IDS), 'mcpcli plugins --json')
    assert.equal(lineMeant('', ['toolz'], IDS), undefined)
    assert.equal(lineMeant('auth', ['list'], IDS), undefined)
  })

  scenario('names the right form for `tools`, without the secrets', async (box) => {
    const run = await box.run(['tools', '-s', 'demo', '-H', 'Authorization: Bearer hunter22'])
    failed(run, /Write mcpcli list -s demo -H 'Authorization: .*\*\*\*'\n/, 2)
  })
})

describe('call TOOL --help', () => {
  it('keeps the flags that describe takes', () => {
    const words = ['t', 'a=1', '-vs=x', '--input', '-', '--message', 'hi', '-e', 'A=b', '--json', '--help']
    const expected = ['t', '--verbose', '--server', 'x', '--env', 'A=b', '--json']
    assert.deepEqual(wordsForDescribe(words, Call.flags, Describe.flags), expected)
  })

  scenario('describes the tool and calls nothing; with no tool it is the command’s help', async (box) => {
    const server = await box.puppet({tools: [{description: 'Does it.', name: 't'}]})
    assert.match(ok(await box.call(server, ['a=1', '--help']), /Does it/).stderr, /mcpcli help call/)
    assert.deepEqual(server.calls, [])
    ok(await box.run(['call', '--help']), /--dry-run/)
  })
})

describe('parsing a command’s words', () => {
  const plain = fc.array(fc.constantFrom('t', 'a=1', 'b=2', '', 'A=b'), {maxLength: 7})
  const dashed = fc.constantFrom(['-s'], ['-e'], ['-v'], ['--json'], ['--'], ['-'], ['-5'], ['--env=A=c'])
  const lines = fc.array(fc.oneof(plain, dashed), {maxLength: 7}).map((parts) => parts.flat())
  const outcome = (parsing) =>
    parsing.then(
      ({args, flags, raw}) => ({args, flags, raw}),
      () => 'refused',
    )
  property('gives what oclif gives for the whole line', lines, async (argv) =>
    assert.deepEqual(await outcome(parseWords(argv, CALL, new Secrets())), await outcome(parse(argv, CALL))),
  )

  it('takes more pairs than oclif alone could', async () => {
    const pairs = Array.from({length: 200_000}, (_, index) => `k${index}=v`)
    const {flags, words} = await parseWords(['t', '-s', 'x', ...pairs, '--json'], CALL, new Secrets())
    assert.deepEqual([words, flags.server, flags.json], [['t', ...pairs], 'x', true])
  })

  it('names the pair for an argument that is written as a flag', async () => {
    const hintFor = (...argv) => parseWords(argv, CALL, new Secrets()).catch(({hint}) => hint)
    assert.match(
      await hintFor('echo', '--message', 'hi there', '--offset', '-5', '--loud', '-s', 'x', '--tag=a', '--dry-run'),
      /pairs: mcpcli call echo 'message=hi there' offset=-5 loud=true -s x tag=a --dry-run$/,
    )
    assert.match(await hintFor('echo', '--sever=x'), /^Did you mean --server/)
    assert.match(await hintFor('add', '--a', '1'), /^Arguments/)
    assert.match(await hintFor('echo', '-Z'), /See mcpcli help call/)
  })
})
