import assert from 'node:assert/strict'
import {spawn} from 'node:child_process'
import {subscribe, unsubscribe} from 'node:diagnostics_channel'

import {descendantsIn, parseRows} from '../../src/transports/process-descendants.ts'
import {until} from '../support/processes.js'

describe('a server’s process tree', () => {
  it('leaves nothing in the process once the last server has ended', async () => {
    // A copy of its own, which no other test's server is in.
    const {ProcessTree} = await import('../../src/transports/process-tree.ts?own')
    const started = []
    const onChild = ({process: child}) => started.push(child)
    const before = process.listeners('exit')
    const added = () => process.listeners('exit').filter((listener) => !before.includes(listener)).length
    subscribe('child_process', onChild)
    const children = [1, 2].map(() => spawn('cat', {detached: true}))
    const trees = children.map((child) => new ProcessTree(child))
    assert.equal(added(), 1)
    // The third is the watchdog.
    await until(() => started.length === 3).finally(() => unsubscribe('child_process', onChild))
    for (const [index, tree] of trees.entries()) assert.equal(await tree.end(() => children[index].stdin.end()), true)
    assert.deepEqual(
      started.map((child) => child.signalCode ?? child.exitCode),
      [0, 0, 'SIGKILL'],
    )
    assert.equal(added(), 0)
  })
})

describe('a server’s descendants on Windows', () => {
  // 1 is this process and 20 the server. 5 is older, and its dead parent had the number 20 too.
  const rows = (text) => parseRows(`ParentProcessId  ProcessId\r\r\n${text.replaceAll(',', '  \r\r\n')}`)

  it('are those listed after their parent', () => {
    assert.deepEqual(
      [...descendantsIn(rows('20 5,5 6,0 1,1 20,20 30,1 40,30 8'), new Set([20]), undefined, 1)],
      [20, 30, 8],
    )
  })

  it('are found after a crash, but not those of a stranger that has the number now', () => {
    assert.deepEqual([...descendantsIn(rows('20 5,0 1,20 30,30 8,7 20,20 50'), new Set(), 20, 1)], [30, 8])
  })

  it('are read from UTF-16 too', () => {
    assert.deepEqual(parseRows(Buffer.from('\ufeffA B\r\n4   8 \r\n', 'utf16le').toString('latin1')), [[4, 8]])
  })
})
