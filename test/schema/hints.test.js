import assert from 'node:assert/strict'

import {toolCommand} from '../../src/schema/check-arguments.ts'

describe('a command in a hint', () => {
  it('has the tool and the server, and in the shell is a line of the shell', () => {
    assert.equal(toolCommand('describe', 't', ['-s', 'demo']), 'mcpcli describe t -s demo')
    assert.equal(toolCommand('call', '-t', ['-s', 'demo'], ['a=1']), 'mcpcli call -s demo -- -t a=1')
    assert.equal(toolCommand('describe', 't'), 'describe t')
  })
})
