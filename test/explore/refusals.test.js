import assert from 'node:assert/strict'

import {refused, resolved} from '../servers/resolving.js'
import {failed, scenario} from '../support/sandbox.js'

describe('a refusal', () => {
  scenario('suggests a command that keeps the guard and the session', async (box) => {
    const flags = ['--read-only', '--session', 'job', '--keep-alive', '0']
    failed(await box.run(['call', 'wipe', '-s', 'demo', ...flags]), /mcpcli list -s demo --session job --read-only\n/)
  })

  scenario('of a disabled server does not name the locked file', async (box) => {
    const config = box.write('held.json', {locked: true, mcpServers: {off: {command: 'x', disabled: true}}})
    assert.doesNotMatch(await refused(resolved(box, {config, server: 'off'}), /turned off/, 'LOCKED'), /held\.json/)
  })
})
