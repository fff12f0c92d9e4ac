import assert from 'node:assert/strict'
import {existsSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {PassThrough, Readable} from 'node:stream'

import fc from 'fast-check'

import {readAction} from '../../src/shell/grammar.ts'
import {History} from '../../src/shell/history.ts'
import {Context} from '../../src/terminal/context.ts'
import {anyText, cutAt, cutPoints, property} from '../support/properties.js'
import {scenario} from '../support/sandbox.js'

function contextOf({env = {}, stdin}) {
  const sink = {columns: 80, isTerminal: false, write: async () => {}}
  return new Context({cwd: '/', env, stderr: sink, stdin: () => stdin, stdinIsTerminal: () => false, stdout: sink})
}

async function linesOf(chunks) {
  const {prompter} = contextOf({stdin: Readable.from(chunks)})
  const lines = []
  for (let line; (line = await prompter.nextLine()) !== undefined;) lines.push(line)
  return lines
}

describe('piped lines', () => {
  const line = anyText.map((text) => text.replace(/[\0\n\r\uFEFF]/g, '')).filter(Boolean)
  const encoding = fc.constantFrom(
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\uFEFF${text}`),
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  )
  const end = fc.constantFrom('\n', '\r\n', '\r')
  property(
    'read the same however they are saved and cut',
    fc.array(line),
    encoding,
    end,
    cutPoints,
    async (...drawn) => {
      const [lines, encode, lineEnd, points] = drawn
      assert.deepEqual(await linesOf(cutAt(encode(lines.join(lineEnd)), points)), lines)
    },
  )

  it('are refused when they are not UTF-8', async () => {
    for (const bytes of [
      Buffer.from('t a=é\n', 'latin1'),
      Buffer.from('t\n', 'utf16le'),
      Buffer.from('é').subarray(0, 1),
    ])
      await assert.rejects(linesOf([bytes]), {code: 'BAD_INPUT', message: 'stdin is not UTF-8 text.'})
  })

  it('are not lost to a wait that was given up', async () => {
    const stdin = new PassThrough()
    const {prompter} = contextOf({stdin})
    await assert.rejects(prompter.nextLine(AbortSignal.abort()))
    stdin.end('late\n')
    assert.deepEqual([await prompter.nextLine(), await prompter.nextLine()], ['late', undefined])
  })
})

describe('a line of the shell', () => {
  it('is a call unless it names a command', () => {
    assert.deepEqual(['t a="b c"', 'request ping', 'call exit', 't -h', ' # it’s "x', 'restart'].map(readAction), [
      ['call', 't', 'a=b c'],
      ['request', 'ping'],
      ['call', 'exit'],
      ['describe', 't'],
      'nothing',
      'restart',
    ])
  })

  it('never reads stdin', () => {
    for (const line of ['t a@=-', 't --input -', 't --input=/dev/stdin', 't --answer=a@=-'])
      assert.throws(() => readAction(line), /from stdin/)
    assert.deepEqual(readAction('t a=- b=c@=-'), ['call', 't', 'a=-', 'b=c@=-'])
  })
})

describe('the shell’s history', () => {
  async function saved(box, lines) {
    const context = contextOf({env: box.env})
    context.secrets.addServer({env: {API_TOKEN: 'hunter2hunter2', PASSWORD: 'two words', PROJECT: 'harbour'}})
    const history = new History(context)
    for (const line of lines) await history.save(line)
    const path = join(box.home, '.local/state/mcpcli/history')
    return existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []
  }

  scenario('holds ordinary lines exactly as they were typed', async (box) => {
    const lines = [
      'get_secret id=5',
      'press_key key=Enter auth=true items[0].key=user:1 page_token=abc',
      'fetch url=https://example.com/a/commit/0123456789abcdef0123456789abcdef01234567?v=dQw4w9WgXcQ',
      'describe refresh_token',
      't max_tokens=100 author=me sort_key=name',
      't folder=harbour/tmp  path=/a/token.txt ',
      't sha=0123456789abcdef0123456789abcdef01234567 url=https://example.com/?q=some+words',
      't text=\'é "***" \\n\' open="quote',
    ]
    assert.deepEqual(await saved(box, lines), lines)
  })

  scenario('holds no part of a line with a secret', async (box) => {
    const lines = [
      't a=hunter2hunter2',
      't a=two words',
      't password=x',
      't key=k3J9x2Qm7Zp1',
      't api.key=Enter',
      't auth=sesame',
      't url=https://example.com/?token=abcdefghij',
      't url=https://hooks.example.com/services/0123456789abcdef0123456789',
      't auth="Bearer abcdefghij"',
      't "api_key=open',
      't a:=\'{"token":"x"}\'',
      ' t',
    ]
    assert.deepEqual(await saved(box, lines), [])
  })
})
