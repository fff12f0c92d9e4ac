// Changes a server's token file, one process at a time.
import {rmSync} from 'node:fs'

import {type Change, updateStore} from '../files/store.js'
import type {Remote} from '../http/remote.js'
import {abortable} from '../waiting.js'
import {tokenFile} from './location.js'
import {isSameAccount, type Login, STORE_VERSION, type TokenFile, tokenFileOf} from './store.js'

export async function updateTokenFile({owner, url}: Remote, change: Change<TokenFile>): Promise<void> {
  const path = tokenFile(owner.env, url!)
  const changeContent: Parameters<typeof updateStore>[2] = async (content, reserve) => {
    // A refresh that is cut short may have spent the old token without saving the new one.
    owner.hold?.(update)
    const changed = await change(tokenFileOf(content, path), reserve)
    if (!changed) return undefined
    const {logins, secretBindings} = changed
    if (secretBindings.length > 0) return {...content, logins, secretBindings}
    if (logins.length > 0) return {...content, logins, secretBindings: undefined}
    // With no file, a call loads no OAuth code.
    rmSync(path, {force: true})
    return undefined
  }
  const update: Promise<void> = updateStore(path, STORE_VERSION, changeContent, {signal: owner.signal})
  await abortable(update, owner.signal)
}

/** Stores what `renew` makes of the stored login of the same account, unless that is the stored one itself. */
export async function replaceLogin<T extends Login | undefined>(
  remote: Remote,
  account: Login,
  renew: (stored: Login | undefined, reserve: () => void) => Promise<T> | T,
): Promise<T> {
  let result!: T
  await updateTokenFile(remote, async (file, reserve) => {
    const stored = file.logins.find((login) => login.server === account.server && isSameAccount(login, account))
    result = await renew(stored, reserve)
    if (!result || result === stored) return undefined
    return {...file, logins: [...file.logins.filter((login) => login !== stored), result]}
  })
  return result
}
