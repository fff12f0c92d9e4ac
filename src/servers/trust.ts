// Which entries of projects' files the user has agreed to run. Trust is in one entry, in one file, as it was shown.
import {join} from 'node:path'

import type {Environment} from '../environment.js'
import {CliError} from '../errors.js'
import {stateFolder} from '../files/folders.js'
import {readStore, updateStore} from '../files/store.js'
import {stringifyJson} from '../json/exact.js'
import {sha256} from '../json/hash.js'
import {asObject, getOwn, isObject, type JsonObject, setOwn} from '../json/values.js'
import {approvalLines, quoted} from './approval.js'
import {type CheckedEntry, envFilesUnderTrust} from './check.js'
import {inputsOf} from './inputs.js'
import type {User} from './user.js'

export type Trust = 'changed' | 'trusted' | 'untrusted'

const VERSION = 1

const storePath = (env: Environment): string => join(stateFolder(env), 'trust.json')

/** The store is read once, when the first entry is tested. */
export function trustTest(env: Environment): (checked: CheckedEntry) => Trust {
  let files: JsonObject | undefined
  return (checked) => {
    files ??= asObject(readStore(storePath(env), VERSION).files)
    const known = getOwn(asObject(files[checked.entry.file.path]), checked.entry.name)
    if (known === undefined) return 'untrusted'
    return known === fingerprint(checked) ? 'trusted' : 'changed'
  }
}

export async function requireTrust(user: User, checked: CheckedEntry, mayAsk: boolean): Promise<void> {
  const {env, person} = user
  const trust = trustTest(env)(checked)
  if (trust === 'trusted') return
  const {name, file} = checked.entry
  const state = trust === 'changed' ? 'has changed since you trusted it' : 'is not trusted yet'
  const message = `The server ${quoted(name)} comes with this folder, in ${quoted(file.path)}, and ${state}.`
  if (mayAsk && person) {
    person.show([message, '', ...approvalLines(checked), '\n'].join('\n'))
    if (await person.confirm('Trust it, and go on?')) return grantTrust(user, [checked])
  }
  throw new CliError('UNTRUSTED', message, 'Read that file. If you agree to what it runs: mcpcli servers trust')
}

/** What was trusted before in the `replaced` files is forgotten. */
export function grantTrust(
  {env, signal}: User,
  checkedEntries: CheckedEntry[],
  replaced: string[] = [],
): Promise<void> {
  return updateStore(
    storePath(env),
    VERSION,
    (content) => {
      const files = without(content.files, replaced)
      for (const checked of checkedEntries) {
        const {name, file} = checked.entry
        setOwn((files[file.path] = asObject(files[file.path])), name, fingerprint(checked))
      }
      return {...content, files}
    },
    {signal},
  )
}

/** Resolves to those of the files that had any trust. */
export async function revokeTrust({env, signal}: User, paths: string[]): Promise<string[]> {
  let revoked: string[] = []
  await updateStore(
    storePath(env),
    VERSION,
    (content) => {
      revoked = paths.filter((path) => path in asObject(content.files))
      return revoked.length > 0 ? {...content, files: without(content.files, revoked)} : undefined
    },
    {signal},
  )
  return revoked
}

function without(files: unknown, paths: string[]): JsonObject {
  return Object.fromEntries(Object.entries(asObject(files)).filter(([path]) => !paths.includes(path)))
}

/** A hash of what the files say, not of what mcpcli makes of it, so that it holds from one release to the next. */
function fingerprint(checked: CheckedEntry): string {
  const [variables = {}, ...more] = envFilesUnderTrust(checked).map((file) => file.variables)
  const said = [checked.entry.raw, inputsOf(checked.entry), variables, ...more]
  return sha256(stringifyJson(canonical(said)))
}

function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical)
  if (!isObject(value)) return value
  const keys = Object.keys(value).sort()
  return Object.fromEntries(keys.map((key) => [key, canonical(value[key])]))
}
