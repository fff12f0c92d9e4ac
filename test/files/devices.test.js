import assert from 'node:assert/strict'

import {isNullDevice} from '../../src/files/devices.js'

describe('the null device', () => {
  it('is NUL on Windows, in any folder and in either case, and elsewhere that is a file', () => {
    for (const path of ['NUL', 'nul', 'NUL:', '.\\nul', 'out/NUL', '\\\\.\\nul']) {
      assert.ok(isNullDevice(path, 'win32'), path)
      assert.ok(!isNullDevice(path, 'linux'), path)
    }
    for (const path of ['null', 'annul', 'nul\\report.xml']) assert.ok(!isNullDevice(path, 'win32'), path)
  })

  it('is /dev/null on every system', () => {
    for (const platform of ['linux', 'win32']) assert.ok(isNullDevice('/dev/null', platform))
  })
})
