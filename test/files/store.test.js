import assert from 'node:assert/strict'
import {once} from 'node:events'
import fs, {mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {mock} from 'node:test'
import {setTimeout as sleep} from 'node:timers/promises'

import {CliError} from '../../src/errors.js'
import {lockFile} from '../../src/files/lock.js'
import {updateFile} from '../../src/files/store.js'
import {ROOT, scenario} from '../support/sandbox.js'

const failure = (code) => Object.assign(new Error(`${code}: it failed, write`), {code})

/** Makes the next calls of a function of node:fs fail. */
function breakNext(name, code, times) {
  const fail = () => assert.fail(failure(code))
  mock.method(fs, name, fail, {times})
}

async function holdInAnotherProcess(box, path) {
  const script = `const {lockFile} = await import('./src/files/lock.ts')
    await lockFile(process.argv[1]); console.log('held'); process.stdin.resume()`
  const child = box.spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, path], {cwd: ROOT})
  await once(child.stdout, 'data')
  return child
}

describe('updating a file', () => {
  afterEach(() => mock.restoreAll())

  scenario('loses no change among many at once, and leaves only a private file', async (box) => {
    const path = join(box.cwd, 'count')
    const add = () => updateFile(path, (text) => sleep(1, String(Number(text) + 1)))
    await Promise.all(Array.from({length: 20}, add))
    assert.deepEqual([readFileSync(path, 'utf8'), readdirSync(box.cwd)], ['20', ['count']])
    assert.equal(statSync(path).mode & 0o777, 0o600)
  })

  scenario('waits for a suspended holder however old its lock, and not for a killed one', async (box) => {
    const path = box.write('file', 'old')
    const holder = await holdInAnotherProcess(box, path)
    holder.kill('SIGSTOP')
    const minuteAgo = new Date(Date.now() - 60_000)
    for (const name of readdirSync(box.cwd, {recursive: true})) utimesSync(join(box.cwd, name), minuteAgo, minuteAgo)
    const update = updateFile(path, () => 'new')
    await sleep(200)
    assert.equal(readFileSync(path, 'utf8'), 'old')
    holder.kill('SIGKILL')
    await update
    assert.equal(readFileSync(path, 'utf8'), 'new')
  })

  for (const holder of ['', '1_1_elsewhere_x'])
    scenario(`takes a lock ${holder ? 'of another machine' : 'with no holder'} only when it is old`, async (box) => {
      const path = box.write('file', 'old')
      mkdirSync(`${path}.lock`)
      if (holder) writeFileSync(join(`${path}.lock`, holder), '')
      const update = updateFile(path, () => 'new')
      await sleep(60)
      assert.equal(readFileSync(path, 'utf8'), 'old')
      utimesSync(join(`${path}.lock`, holder), 1, 1)
      await update
      assert.deepEqual([readFileSync(path, 'utf8'), readdirSync(box.cwd)], ['new', ['file']])
    })

  scenario('stops waiting at a signal', async (box) => {
    const path = box.write('file', 'old')
    const lock = await lockFile(path)
    const interrupt = new AbortController()
    const update = updateFile(path, () => 'new', {signal: interrupt.signal})
    await sleep(20)
    interrupt.abort(new CliError('INTERRUPTED', 'Interrupted.', ''))
    await assert.rejects(update, {code: 'INTERRUPTED'})
    lock.release()
    assert.deepEqual([readFileSync(path, 'utf8'), readdirSync(box.cwd)], ['old', ['file']])
  })

  scenario('writes nothing once its lock has been taken away', async (box) => {
    const path = box.write('file', 'old')
    const change = () => (fs.rmSync(`${path}.lock`, {recursive: true}), 'new')
    await assert.rejects(updateFile(path, change), {code: 'WRITE_FAILED'})
    assert.equal(readFileSync(path, 'utf8'), 'old')
  })

  scenario('outlasts a rename that is refused for a while', async (box) => {
    const path = box.write('file', 'old')
    breakNext('renameSync', 'EPERM', 3)
    await updateFile(path, () => 'new')
    assert.equal(readFileSync(path, 'utf8'), 'new')
  })

  scenario('uses the reserved room on a disk that has filled up since', async (box) => {
    const path = box.write('file', 'old')
    await updateFile(path, (_, reserve) => (reserve(), breakNext('fsyncSync', 'ENOSPC', 1), 'new'))
    assert.equal(readFileSync(path, 'utf8'), 'new')
  })
})
