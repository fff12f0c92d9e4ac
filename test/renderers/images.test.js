/* eslint-disable no-control-regex */
import assert from 'node:assert/strict'

import {inProcess} from '../call/in-process.js'
import {bothWays} from '../support/both-ways.js'
import {needs} from '../support/processes.js'
import {ok} from '../support/sandbox.js'

const KITTY = {TERM: 'xterm-kitty'}
const ITERM = {TERM_PROGRAM: 'iTerm.app'}
const tools = [{name: 't', run: ({data}) => ({content: [{data, mimeType: 'image/png', type: 'image'}]})}]

function pngOf(width, size) {
  const bytes = Buffer.alloc(size, 7)
  bytes.write('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1')
  bytes.writeUInt32BE(width, 16)
  return bytes.toString('base64')
}

async function shown(box, data, env) {
  return ok(await box.call(box.memory({tools}), [`data=${data}`], {env, isTerminal: true})).stdout
}

describe('images', () => {
  inProcess('kitty gets a PNG in chunks, and a wide one is fitted', async (box) => {
    const [small, wide] = [pngOf(64, 30), pngOf(4000, 7000)]
    assert.equal(
      await shown(box, small, KITTY),
      `[image: image/png, 30 bytes]\n\x1b_Ga=T,f=100,q=2,m=0;${small}\x1b\\\n`,
    )
    const chunks = [...(await shown(box, wide, KITTY)).matchAll(/\x1b_G(.*?);(.{1,4096}?)\x1b\\/g)]
    assert.deepEqual(
      chunks.map((chunk) => chunk[1]),
      ['a=T,f=100,c=80,q=2,m=1', 'q=2,m=1', 'q=2,m=0'],
    )
    assert.equal(chunks.map((chunk) => chunk[2]).join(''), wide)
  })

  inProcess('a picture that would pass --max-output is left out, and nothing is said to be cut', async (box) => {
    const words = [`data=${pngOf(64, 3000)}`, '--max-output', '1k']
    const run = await box.call(box.memory({tools}), words, {env: KITTY, isTerminal: true})
    assert.equal(ok(run, '[image: image/png, 3000 bytes]\n').stderr, '')
  })

  inProcess('iTerm2 gets the picture, and nothing but Base64', async (box) => {
    const png = pngOf(64, 30)
    const expected = `[image: image/png, 30 bytes]\n\x1b]1337;File=inline=1;size=30:${png}\x07\n`
    assert.equal(await shown(box, `${png.slice(0, 8)}\x07\x1b]${png.slice(8)}`, ITERM), expected)
  })

  inProcess('anywhere else, and for what is no picture, there is only the line', async (box) => {
    const [png, line] = [pngOf(64, 30), '[image: image/png, 30 bytes]']
    for (const env of [{}, {...ITERM, TMUX: 'yes'}, {LC_TERMINAL: 'iTerm2', TERM_PROGRAM: 'vscode'}])
      assert.equal(await shown(box, png, env), `${line}\n`)
    for (const env of [KITTY, ITERM]) assert.equal(await shown(box, btoa('%PDF-'.repeat(6)), env), `${line}\n`)
    ok(await box.call(box.memory({tools}), [`data=${png}`], {env: KITTY}), `${line}\n`)
  })
})

bothWays('images through the executable', (scenario) => {
  scenario('a real terminal gets the picture', async function (box) {
    needs(this, 'script')
    const png = pngOf(64, 30)
    const terminal = box.terminal(['call', 't', '-s', (await box.puppet({tools})).target, `data=${png}`], {env: KITTY})
    assert.equal(await terminal.exited(), 0)
    assert.equal(terminal.raw, `[image: image/png, 30 bytes]\r\n\x1b_Ga=T,f=100,q=2,m=0;${png}\x1b\\\r\n`)
  })
})
