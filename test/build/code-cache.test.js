import assert from 'node:assert/strict'
import {cpSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'

import {until} from '../support/processes.js'
import {ok, ROOT, scenario} from '../support/sandbox.js'

/** A copy of the build that a test may change, with a code cache of its own. Returns its bundle's path. */
function useCopy(box) {
  const copy = join(box.root, 'copy')
  for (const part of ['bin', 'dist', 'package.json']) cpSync(join(ROOT, part), join(copy, part), {recursive: true})
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'))
  box.executable = join(copy, 'bin', 'run.js')
  rmSync(box.codeCache)
  return join(copy, 'dist', 'bundle.js')
}

const tools = [{name: 't', run: () => 'done'}]

describe('the code cache', () => {
  scenario('settles after two runs, holds only what a call uses, and then spares reading the bundle', async (box) => {
    const bundle = useCopy(box)
    const server = await box.puppet({tools})
    const path = join(box.codeCache, 'call')
    for (let run = 0; run < 2; run++) ok(await box.call(server), 'done\n')
    const {ino} = statSync(path)
    const demoText = 'Add two numbers.'
    assert.ok(readFileSync(bundle).includes(demoText) && !readFileSync(path).includes(demoText))
    writeFileSync(bundle, '')
    ok(await box.call(server), 'done\n')
    assert.equal(statSync(path).ino, ino)
  })

  scenario('costs only time when it is damaged or cannot be written', async (box) => {
    useCopy(box)
    const works = async () => assert.equal(ok(await box.run(['extensions']), /stdio/).stderr, '')
    const path = join(box.codeCache, 'extensions')
    await works()
    await works()
    const sound = readFileSync(path)
    const middle = sound.length >> 2
    for (const damaged of [sound.subarray(0, middle), Buffer.from(sound).fill(7, middle, middle + 99)]) {
      writeFileSync(path, damaged)
      await works()
    }
    rmSync(box.codeCache, {recursive: true})
    writeFileSync(box.codeCache, 'no folder')
    await works()
  })

  scenario('a command that is running goes on with its own code after an upgrade', async (box) => {
    const bundle = useCopy(box)
    const server = await box.puppet({tools})
    const {child, done} = box.start(['shell', '-s', server.target], {stdin: null})
    await until(() => server.pids.length > 0)
    renameSync(box.write('next', 'throw 1'), bundle)
    child.stdin.end('t\n')
    ok(await done, 'done\n')
  })
})
