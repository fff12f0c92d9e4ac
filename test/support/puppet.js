// Sets up test/fixtures/puppet.js. A script's functions are sent as source, so they must not close over anything.
import {existsSync, readFileSync} from 'node:fs'
import {fileURLToPath} from 'node:url'

export const PUPPET = fileURLToPath(new URL('../fixtures/puppet.js', import.meta.url))

export function toSource(value) {
  if (typeof value === 'function') {
    const source = value.toString()
    const isMethod = /^(?:async )?(?!function\b|async\b)[\w'"/]+\(/.test(source)
    return isMethod ? `Object.values({${source}})[0]` : source
  }
  if (Array.isArray(value)) return `[${value.map(toSource).join(',')}]`
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'undefined'
  return `{${Object.entries(value).map(([key, member]) => `[${JSON.stringify(key)}]:${toSource(member)}`)}}`
}

export class Puppet {
  constructor(path) {
    this.path = path
    /** For a config file. */
    this.entry = {args: [PUPPET, path], command: process.execPath}
    /** For --server. */
    this.target = `'${process.execPath}' '${PUPPET}' '${path}'`
  }

  get journal() {
    const path = `${this.path}.journal`
    return existsSync(path)
      ? readFileSync(path, 'utf8')
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : []
  }

  get pids() {
    return this.journal.flatMap(({pid}) => pid ?? [])
  }

  get httpRequests() {
    return this.journal.flatMap(({http}) => http ?? [])
  }

  /** The messages with this method, each with its exact `text`. */
  received(method) {
    return this.journal
      .flatMap(({text}) => (text ? {...JSON.parse(text), text} : []))
      .filter((message) => message.method === method)
  }

  get calls() {
    return this.received('tools/call')
  }
}
