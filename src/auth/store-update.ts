// Changes a server's token file, one process at a time.
import {rmSync} from 'node:fs'

import {updateStore} from '../files/store.js'
import type {Remote} from '../http/remote.js'
import {abortable} from '../waiting.js'
import {tokenFile} from './location.js'
import {isSameAccount, type Login, loginsIn, STORE_VERSION} from './store.js'

/** `change` returns the logins to keep, or undefined to leave the file as it is. */
export async function updateLogins(
  {owner, url}: Remote,
  change: (logins: Login[]) => Login[] | Promise<Login[] | undefined>,
): Promise<void> {
  const path = tokenFile(owner.env, url!)
  const update: Promise<void> = updateStore(path, STORE_VERSION, async (content) => {
    owner.signal.throwIfAborted()
    // A refresh that is cut short may have spent the old token without saving the new one.
    owner.hold?.(update)
    const logins = await change(loginsIn(content, path))
    if (logins?.length !== 0) return logins && {...content, logins}
    // With no file, a call loads no OAuth code.
    rmSync(path, {force: true})
    return undefined
  })
  await abortable(update, owner.signal)
}

/** Stores what `renew` makes of the stored login of the same account, unless that is the stored one itself. */
export async function replaceLogin<T extends Login | undefined>(
  remote: Remote,
  account: Login,
  renew: (stored?: Login) => Promise<T> | T,
): Promise<T> {
  let result!: T
  await updateLogins(remote, async (logins) => {
    const stored = logins.find((login) => isSameAccount(login, account))
    result = await renew(stored)
    return result && result !== stored ? [...logins.filter((login) => login !== stored), result] : undefined
  })
  return result
}
