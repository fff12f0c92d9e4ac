// The sandbox as a Windows user has it. These tests run on Node for Windows: see scripts/windows/run.js.
import assert from 'node:assert/strict'
import {execFileSync} from 'node:child_process'
import {mkdirSync, mkdtempSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join} from 'node:path'

import {until} from '../support/processes.js'
import {Sandbox} from '../support/sandbox.js'

const SYSTEM = join(process.env.SystemRoot, 'System32')
const CACHE = mkdtempSync(join(tmpdir(), 'cache-'))
process.on('exit', () => rmSync(CACHE, {force: true, recursive: true}))

class WindowsSandbox extends Sandbox {
  executable = process.env.PACKED_EXECUTABLE
  home = join(this.root, "Zoë O'Neil")
  cwd = join(this.root, 'My Project (1) & more')
  /** The first folder of the PATH. */
  bin = join(this.root, 'Program Files')
  env = {
    APPDATA: join(this.home, 'AppData', 'Roaming'),
    // As Git for Windows may set it.
    HOME: join(this.root, 'elsewhere'),
    LOCALAPPDATA: join(this.home, 'AppData', 'Local'),
    Path: [this.bin, dirname(process.execPath), SYSTEM].join(';'),
    PATHEXT: '.COM;.EXE;.BAT;.CMD;.JS',
    SystemRoot: process.env.SystemRoot,
    TEMP: this.tmp,
    USERPROFILE: this.home,
    XDG_CACHE_HOME: CACHE,
  }

  constructor() {
    super()
    for (const folder of [this.home, this.cwd, this.bin]) mkdirSync(folder)
  }

  /** Writes a file in the PATH's first folder. */
  install(name, content) {
    return this.write(join('..', 'Program Files', name), content)
  }
}

/** The numbers of all Node and cmd.exe processes. */
export function processes() {
  const list = execFileSync(join(SYSTEM, 'wbem', 'wmic.exe'), ['process', 'get', 'Name,ProcessId'], {
    encoding: 'utf16le',
  })
  const pids = [...list.matchAll(/^(?:node|cmd)\.exe +(\d+)/gm)].map(([, pid]) => Number(pid))
  assert.ok(pids.includes(process.pid), list)
  return pids
}

/** Like `scenario` of the other tests, and fails if mcpcli has left a process behind. */
export function scenario(title, test) {
  it(title, async function () {
    const earlier = processes()
    const box = new WindowsSandbox()
    const own = []
    const spawn = box.spawn.bind(box)
    box.spawn = (...args) => own[own.push(spawn(...args)) - 1]
    const isKnown = (pid) => earlier.includes(pid) || own.some((child) => child.pid === pid && child.exitCode === null)
    try {
      await test.call(this, box)
      await until(() => processes().every(isKnown), 'the processes that mcpcli started to end')
    } catch (error) {
      await box.run(['sessions', 'stop', '--all'])
      throw error
    } finally {
      await box.dispose()
    }
  })
}
