import assert from 'node:assert/strict'
import {lstatSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'

import fc from 'fast-check'
import {SaxesParser} from 'saxes'

import {CliError} from '../../src/errors.ts'
import {openFile} from '../../src/files/open.ts'
import {readAction} from '../../src/shell/grammar.ts'
import {Secrets} from '../../src/text/secrets.ts'
import {judge} from '../../src/transcripts/judge.ts'
import {junitXml} from '../../src/transcripts/junit.ts'
import {parseTranscript} from '../../src/transcripts/parse.ts'
import {failureLines} from '../../src/transcripts/report.ts'
import {revisedText} from '../../src/transcripts/rewrite.ts'
import {runTranscript} from '../../src/transcripts/run.ts'
import {anyText, property} from '../support/properties.js'

const SECRET = 'hunter2hunter2'
const secrets = new Secrets()
secrets.add(SECRET)
const failure = (message, code = 'TOOL_ERROR') => ({
  error: new CliError(code, message, ''),
  hasFailed: true,
  stdout: '',
})

describe('transcripts', () => {
  let cwd
  before(() => void (cwd = mkdtempSync(join(tmpdir(), 'mcpcli-'))))
  after(() => rmSync(cwd, {recursive: true}))

  /** `answers` has the stdout or the outcome of each command, by its first word. */
  async function run(content, answers, {name = 'a.txt', update} = {}) {
    const path = join(cwd, name)
    if (content !== undefined) writeFileSync(path, content)
    const ran = []
    const subject = {
      actionOf: readAction,
      async run(command) {
        ran.push(command)
        const given = answers[command.split(' ')[0]]
        const answer = typeof given === 'function' ? given() : given
        return typeof answer === 'string' ? {hasFailed: false, stdout: answer} : answer
      },
      start: async () => {},
    }
    const context = {caller: {open: () => openFile(path)}, cwd, env: {}, secrets, signal: new AbortController().signal}
    const result = await runTranscript(context, name, subject, update)
    const bytes = readFileSync(path)
    return {bytes, ran, report: result.failure && failureLines(result).join('\n'), result, text: bytes.toString()}
  }

  describe('reading', () => {
    it('takes comments and blank lines for output only where output follows', async () => {
      const text = '# One\n\n$ t\n# Title\n\nbody\n\n  # Two\n$ # nothing\n$ u\n$ exit\n# The end'
      const {ran, report} = await run(text, {t: '# Title\n\nbody\n', u: ''})
      assert.deepEqual([ran, report], [['t', 'u'], undefined])
    })

    for (const [text, report] of [
      ['', /^a.txt: The file has no command/],
      ['$ # none\n$ exit\n', /^a.txt: The file has no command/],
      ['$t\n$ t\n', /^a.txt:1: .* follows no command/],
      ['$ t\n$\nx\n', /^a.txt:3: .* follows no command/],
      ['$ t\n$ exit\n$ t\n', /^a.txt:3: .* after exit/],
      ['$ t\n$ t "a\n', /^a.txt:2: .* split/],
      ['$ resources watch x://a\n', /^a.txt:1: .* never ends/],
      [Buffer.from('$ t é', 'latin1'), /not UTF-8/],
    ])
      it(`runs nothing of ${JSON.stringify(String(text))}`, async () => {
        const outcome = await run(text, {t: ''})
        assert.match(outcome.report, report)
        assert.deepEqual(outcome.ran, [])
      })

    it('forgives a file what pasting changes unseen, and never the server', async () => {
      const pasted = '\x1b[1mZu\u0308rich\x1b[0m\xa0HB'
      assert.equal((await run(`$ t\n${pasted}\n`, {t: 'Zürich HB\n'})).report, undefined)
      assert.match((await run('$ t\nZürich HB\n', {t: pasted})).report, /\+ Zu\\u0308rich\\u00a0HB$/)
    })

    it('finds the blocks that Markdown would show as mcpcli, and no others', async () => {
      const page = [
        '$ prose',
        '````md\n```mcpcli\n$ example\n```\n````',
        '<!--\n```mcpcli\n$ hidden\n```\n-->',
        '```mcpcli-output\n$ other\n```',
        '1. Step\n\n   ```mcpcli title="One"\n   $ a\n    one\n   ```',
        '> ~~~mcpcli\n> $ b\n> wrong\n> ~~~',
      ].join('\n\n')
      const {ran, report} = await run(page, {a: ' one\n', b: 'two\n'}, {name: 'README.MD'})
      assert.deepEqual([ran, report], [['a', 'b'], 'README.MD:27: The output differs.\n$ b\n- wrong\n+ two'])
    })
  })

  describe('failures', () => {
    it('shows only what differs, with no secret, and ends the file', async () => {
      const {ran, report} = await run('$ t\n{{}}\n...\nold\n$ u\n', {t: `1\n2\n3\nkey ${SECRET} \n`})
      assert.deepEqual([ran, report], [['t'], 'a.txt:1: The output differs.\n$ t\n  {{}}\n  ...\n- old\n+ key {{}}·'])
    })

    it('shows where a long line differs, and bounds the diff', async () => {
      const long = 'x'.repeat(5000)
      const {report} = await run(`$ t\n${long}old\n`, {t: `${long}new\n${'more\n'.repeat(50_000)}`})
      assert.match(report, /- …x{100}old\n\+ …x{100}new\n[^]{0,1000}and 49901 more lines$/)
    })

    it('looks for the text of ! in the message, or in the JSON of a failure that has none', async () => {
      const answers = {json: {hasFailed: true, stdout: '{"text": "no"}\n'}, t: failure('Sorry.\nOrder 7 is paid.')}
      assert.equal((await run('$ t\n! Order {{n}} is\n! Sorry\n$ t\n!\n$ json\n! "no"\n', answers)).report, undefined)
      assert.match((await run('$ t\n! Order 8\n', answers)).report, /in another way[^]*Order 7 is paid/)
      assert.match((await run('$ json\n{}\n!\n', answers)).report, /output differs/)
    })
  })

  describe('--update', () => {
    const update = (text, answers, name) => run(text, answers, {name, update: true})

    for (const [before, output, after] of [
      ['a{{}}\nold\nc', 'new\nab\nb\nc', 'new\na{{}}\nb\nc'],
      ['{\n"n": 1\n...', '{\n"n": 2\n"m": 3\n}', '{\n"n": 2\n...'],
      ['...\n"price": 1\n...', 'a\n"name": 0\n"price": 2\nb', '...\n"price": 2\n...'],
      ['Order {{id}} was made at {{}}', 'Order A-1 was placed at 9:00', 'Order {{id}} was placed at {{}}'],
      ['"id": "{{id}}"', '  "id": "7",\n  "n": 1', '  "id": "{{id}}",\n  "n": 1'],
      ['# a \nold', '# a', '\\# a'],
      ['{{a}}\n{{a}}', 'x\ny', '{{a}}\ny'],
      ['{{id}}\nold', 'A-17\nOrder A-17, not A-170', '{{id}}\nOrder {{id}}, not A-170'],
      ['x', '$ a\n! b\n...\n\\c\n{{d}}\n# e\n\n# f', '\\$ a\n\\! b\n\\...\n\\\\c\n\\{{d}}\n# e\n\n\\# f'],
      ['x', `$ ${SECRET} {{a}}\nghp_0123456789abcdef`, '{{}}$ {{}} {{}}\n{{}}'],
    ])
      it(`makes ${JSON.stringify(after)} of ${JSON.stringify(before)}`, async () => {
        const {report, text} = await update(`# Top\n$ t\n${before}\n\n# End\n`, {t: `${output}\n`})
        assert.deepEqual([text, report], [`# Top\n$ t\n${after}\n\n# End\n`, undefined])
      })

    it('keeps the patterns of a long output that has changed throughout', async () => {
      const rows = Array.from({length: 5000}, (_, n) => n)
      const lines = (time, mark) => rows.map((n) => (n % 50 === 0 ? `${mark} ${n}` : `row ${n} at ${time}`)).join('\n')
      const {text} = await update(`$ t\n${lines('{{}}', 'old')}\n`, {t: `${'top\n'.repeat(700)}${lines('9', 'new')}\n`})
      assert.ok(text === `$ t\n${'top\n'.repeat(700)}${lines('{{}}', 'new')}\n`)
    })

    it('rewrites the message of a refusal, less its secrets', async () => {
      const {text} = await update('$ t\n! old\n', {t: failure(`Bad key ${SECRET}.\nMore.`)})
      assert.equal(text, '$ t\n! Bad key {{}}.\n')
    })

    for (const [why, text, t, report] of [
      ['a failure an expected one', '$ t\nold\n', failure('No.'), /The command failed\.[^]*Error: No\./],
      ['an expected failure a result', '$ t\n! No\n', 'yes\n', /did not fail/],
      ['a crash the expected failure', '$ t\n! No\n', failure('It exited.', 'SERVER_EXITED'), /another way/],
      ['a later command lose its capture', '$ t\nid {{id}}\n$ t a={{id}}\n', 'nothing\n', /would lose \{\{id\}\}/],
    ])
      it(`never makes ${why}`, async () => {
        const outcome = await update(text, {t})
        assert.match(outcome.report, report)
        assert.equal(outcome.text, text)
      })

    it('keeps the encoding, the line ends, a missing last one, the mode and a link', async () => {
      const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')
      symlinkSync('real.txt', join(cwd, 'link.txt'))
      writeFileSync(join(cwd, 'real.txt'), '', {mode: 0o640})
      for (const encode of [utf16, (text) => utf16(text).swap16(), (text) => Buffer.from(`\uFEFF${text}`)])
        for (const end of ['\r\n', '\r']) {
          const {bytes} = await update(encode(`# é\n$ t${end}old${end}$ t`), {t: 'é\n😀\n'}, 'link.txt')
          assert.deepEqual(bytes, encode(`# é\n$ t${end}é${end}😀${end}$ t\né\n😀`))
        }
      assert.ok(lstatSync(join(cwd, 'link.txt')).isSymbolicLink())
      assert.equal(statSync(join(cwd, 'real.txt')).mode & 0o777, 0o640)
    })

    it('leaves a file that was edited meanwhile', async () => {
      const {report, text} = await update('$ t\n', {t: () => (writeFileSync(join(cwd, 'a.txt'), 'mine'), 'x\n')})
      assert.match(report, /edited while it ran/)
      assert.equal(text, 'mine')
    })

    const units = [
      '$ ',
      '! ',
      '#',
      '...',
      '\\',
      '{{',
      '}}',
      '{{}}',
      '{{a}}',
      '{{k}}',
      '```',
      '> ',
      ' ',
      '\t',
      'x',
      'known',
    ]
    const lineOf = (...more) => fc.string({maxLength: 4, unit: fc.constantFrom(...units, ...more)})
    const expectation = fc.array(
      lineOf().filter((line) => !/^[$!]|^\s*```/.test(line)),
      {maxLength: 5},
    )
    const output = fc.array(fc.oneof(lineOf(SECRET, '***', '\r', '\0', '\x1b[1m'), anyText), {maxLength: 6})
    const layout = fc.constantFrom(
      ['a.txt', '', '', ''],
      ['a.md', '```mcpcli\n', '', '```\n'],
      ['a.md', '- ```mcpcli\n', '  ', '  ```\n'],
      ['a.md', '>```mcpcli\n', '> ', '>```\n'],
    )
    property('writes what passes afterwards', expectation, output, layout, async (lines, printed, shape) => {
      const [name, opening, indent, closing] = shape
      const outcome = {hasFailed: false, stdout: printed.join('\n')}
      const check = async (text) => {
        const {steps, stray} = await parseTranscript(text, name)
        assert.deepEqual([steps.map(({command}) => command.text), stray], [['t', 'u'], undefined])
        const [step] = steps
        const spelling = {captures: new Map([['k', 'known']]), fence: step.fence, mask: (line) => secrets.mask(line)}
        return {step, ...judge(step, outcome, spelling).mismatch}
      }
      const text = opening + ['$ t', ...lines, '# Next', '$ u'].map((line) => `${indent}${line}\n`).join('') + closing
      const revised = revisedText(text, [{changes: [], ...(await check(text))}])
      assert.equal((await check(revised)).reason, undefined, revised)
      assert.ok(revised.includes(`${indent}# Next\n`) && !revised.includes(SECRET), revised)
    })
  })

  describe('--junit', () => {
    function elementsOf(xml) {
      const elements = []
      const parser = new SaxesParser()
      parser.on('opentag', ({attributes, name}) => elements.push({...attributes, tag: name}))
      parser.write(xml).close()
      return elements
    }

    it('has a case for each command, and one for a file that has none', async () => {
      const results = [(await run('$ t\n$ t a="<&"\nx\n$ t\n', {t: ''})).result, (await run('', {})).result]
      const elements = elementsOf(junitXml(results))
      assert.deepEqual(
        elements.map(({message, name, tag}) => `${tag} ${message ?? name ?? ''}`.trim()),
        [
          ...['testsuites mcpcli', 'testsuite a.txt', 'testcase 1: t', 'testcase 2: t a="<&"'],
          ...['failure The output differs.', 'testcase 4: t', 'skipped'],
          ...['testsuite a.txt', 'testcase a.txt', 'failure The file has no command.'],
        ],
      )
      assert.deepEqual([elements[0].tests, elements[0].failures], ['4', '2'])
    })

    const hostile = fc.oneof(anyText, fc.constantFrom(']]>', '\0\x1b\x7f', '\ud800', '\ufffe\uffff', '&#0;<!--'))
    property('is XML whatever a server prints', hostile, (text) => {
      const failed = {details: [text], line: 1, message: text}
      const result = {commands: [{command: text, line: 1}], failure: failed, name: text, seconds: 0}
      assert.equal(elementsOf(junitXml([result])).length, 4)
    })
  })
})
