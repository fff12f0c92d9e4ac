// A program in a real pseudo-terminal, by way of util-linux's `script`.
import {stripVTControlCharacters} from 'node:util'

import {join} from 'shlex'

import {until} from './processes.js'

export class Terminal {
  #read = 0
  #running

  constructor(box, words, {env, ...options} = {}) {
    const line = `stty columns 120 rows 40; exec ${join(words)}`
    this.#running = box.launch('script', ['-qefc', line, '/dev/null'], {
      env: {SHELL: '/bin/sh', ...env},
      stdin: null,
      ...options,
    })
  }

  /** Every byte so far, control sequences included. */
  get raw() {
    return this.#running.output().stdout
  }

  get text() {
    return stripVTControlCharacters(this.raw).replaceAll('\r', '')
  }

  /** Resolves to the exit status. */
  async exited() {
    return (await this.#running.done).status
  }

  /** Waits for text that comes after what was last seen. */
  async sees(pattern) {
    const match = await until(
      () => pattern.exec(this.text.slice(this.#read)),
      () => `${pattern} on the terminal, which shows:\n${this.text}`,
    )
    this.#read += match.index + match[0].length
    return match
  }

  type(keys) {
    this.#running.child.stdin.write(keys)
  }

  async answers(prompt, line) {
    await this.sees(prompt)
    this.type(`${line}\r`)
  }
}
