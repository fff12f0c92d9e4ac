import assert from 'node:assert/strict'
import {existsSync, readdirSync, readFileSync, rmSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'

import {inProcess} from '../call/in-process.js'
import {bothWays} from '../support/both-ways.js'
import {failed, json, ok} from '../support/sandbox.js'
import {doing, returning, text} from '../support/transports.js'

const BYTES = Buffer.from([0x89, 0xff, 0x00, 0x0a])
const base64 = (content) => Buffer.from(content).toString('base64')
const image = {data: base64('png bytes'), mimeType: 'image/png', type: 'image'}
const picture = {...image, data: base64(BYTES)}
const blob = (uri, mimeType) => ({resource: {blob: base64('abc'), mimeType, uri}, type: 'resource'})
const written = (box, name) => readFileSync(join(box.cwd, name))
const rescued = ({stderr}) => JSON.parse(readFileSync(/whole result is in (.*)/.exec(stderr)[1]))

describe('--save', () => {
  inProcess('--save writes inside its folder, with a fitting extension, and overwrites nothing', async (box) => {
    const uris = [
      'file:///../../up.pdf',
      'x://a/..%2F..%2Fup',
      'x:..\\..\\.hidden',
      'x://a/..',
      `x://a/-${'n'.repeat(999)}`,
    ]
    const content = [text('a'), image, {...image, data: `data:image/png;base64,${image.data}`}]
    content.push({...image, mimeType: 'audio/mpeg', type: 'audio'}, ...uris.map((uri) => blob(uri, 'application/pdf')))
    const server = box.memory(returning({content}))
    box.write('out/image.png', 'mine')
    symlinkSync(join(box.cwd, 'outside'), join(box.cwd, 'out/up.pdf'))

    const names = ['image-2.png', 'image-3.png', 'audio.mp3', 'up-2.pdf', 'up-3.pdf', 'resource.pdf', 'resource-2.pdf']
    const paths = [...names, `${'n'.repeat(60)}.pdf`].map((name) => `out/${name}\n`)
    ok(await box.call(server, ['--save', 'out']), `a\n${paths.join('')}`)
    const read = (name) => readFileSync(join(box.cwd, 'out', name), 'utf8')
    assert.deepEqual(['image.png', 'image-2.png', 'image-3.png'].map(read), ['mine', 'png bytes', 'png bytes'])
    assert.deepEqual(readdirSync(box.cwd), ['out'])

    failed(await box.call(server, ['--save', 'out/image.png/sub']), /Cannot save in/)
    if (process.platform === 'linux') failed(await box.call(server, ['--save', '/proc/x']), /Cannot save in/)
    assert.equal(server.calls.length, 1)
  })

  inProcess('names its files on stderr beside JSON, also when --structured then fails', async (box) => {
    const server = box.memory(returning({content: [image]}))
    const run = await box.call(server, ['--save', 'a/b', '--json'])
    assert.deepEqual([json(run), run.stderr], [{content: [image]}, 'Saved a/b/image.png\n'])
    failed(await box.call(server, ['--save', 'a/b', '--structured']), /^Saved a\/b\/image-2.png\nError/)
  })

  inProcess('keeps the result when the folder fails after the call', async (box) => {
    const server = box.memory(doing(() => (rmSync(join(box.cwd, 'out'), {recursive: true}), {content: [image]})))
    assert.deepEqual(rescued(failed(await box.call(server, ['--save', 'out']), /Cannot save/)), {content: [image]})
  })
})

describe('--output', () => {
  const call = (box, result, ...flags) => box.call(box.memory(returning(result)), flags)

  inProcess('writes the one binary block, and prints its path among the text', async (box) => {
    const result = {content: [text('A screenshot'), picture]}
    box.write('shot.png', 'an older and longer one')
    ok(await call(box, result, '-o', 'shot.png'), 'A screenshot\nshot.png\n')
    assert.deepEqual(json(await call(box, result, '-o', 'too.png', '--json')), result)
    ok(await call(box, result, '-o', '/dev/null'))
    const piped = ok(await call(box, result, '-o', '-')).bytes
    assert.deepEqual([written(box, 'shot.png'), written(box, 'too.png'), piped], [BYTES, BYTES, BYTES])
    ok(await box.call(box.memory(returning(result)), ['-o', '-'], {isTerminal: true}), '[image: image/png, 4 bytes]\n')
  })

  inProcess('else writes the text, exact and uncut, and prints nothing', async (box) => {
    const result = {content: [text('a'), text('é\x1b[2J\r\nb')], structuredContent: [1]}
    for (const [flags, expected] of [
      [['--max-output', '2'], 'a\né\x1b[2J\r\nb'],
      [['--raw'], 'aé\x1b[2J\r\nb'],
      [['--structured'], '[\n  1\n]\n'],
    ]) {
      const run = await box.call(box.memory(returning(result)), ['-o', 'out', ...flags], {isTerminal: true})
      assert.deepEqual([ok(run, '').stderr, String(written(box, 'out'))], ['', expected])
    }
  })

  inProcess('points to --save for several binary blocks, which are not lost', async (box) => {
    const result = {content: [image, picture]}
    assert.deepEqual(rescued(failed(await call(box, result, '-o', 'a.png'), /2 binary blocks[^]*--save/)), result)
    assert.deepEqual(readdirSync(box.cwd), [])
  })

  inProcess('leaves the file alone when the call fails or is a dry run', async (box) => {
    box.write('out', 'mine')
    for (const flags of [[], ['--json'], ['--dry-run']])
      await call(box, {content: [text('no')], isError: true}, '-o', 'out', ...flags)
    assert.equal(String(written(box, 'out')), 'mine')
  })

  inProcess('refuses a place that cannot be written before anything is called', async (box) => {
    const server = box.memory(doing(() => 'a'))
    for (const path of ['.', '', 'new/', 'absent/out', '/dev/fd/2', '/dev/zero'])
      failed(await box.call(server, ['-o', path]), /Cannot write/)
    failed(await box.call(server, ['-o', 'a', '--save', 'b']), /--save/, 2)
    assert.deepEqual([server.calls, existsSync(join(box.cwd, 'b'))], [[], false])
  })

  inProcess('takes a resource too, as does --save', async (box) => {
    const on = {'resources/read': ({uri}) => ({contents: [{blob: base64(BYTES), uri}]})}
    const {target} = box.memory({capabilities: {resources: {}}, on})
    const read = (...flags) => box.run(['resources', 'read', 'x://a/b.dat', '-s', target, ...flags])
    ok(await read('-o', 'one'), 'one\n')
    ok(await read('--save', '.'), 'b.dat\n')
    assert.deepEqual([written(box, 'one'), written(box, 'b.dat')], [BYTES, BYTES])
  })
})

bothWays('files through the executable', (scenario) => {
  scenario.always('are written in the caller’s folder', async (box) => {
    const server = await box.puppet(returning({content: [picture]}))
    ok(await box.call(server, ['-o', 'shot.png']), 'shot.png\n')
    ok(await box.call(server, ['--save', 'out']), 'out/image.png\n')
    assert.deepEqual([written(box, 'shot.png'), written(box, 'out/image.png')], [BYTES, BYTES])
  })
})
