// Opens a web page for the user.
import {once} from 'node:events'

import open from 'open'

import type {Environment} from '../environment.js'
import {messageOf} from '../errors.js'
import {spawnProgram} from '../files/spawn.js'
import {splitWords} from '../text/words.js'
import type {Context} from './context.js'

export function isWebUrl(url: string): boolean {
  return URL.canParse(url) && ['http:', 'https:'].includes(new URL(url).protocol)
}

/** False over SSH and where there is no desktop, unless BROWSER says how to reach one. */
export function hasBrowser(env: Environment): boolean {
  if (env.BROWSER) return true
  if (env.SSH_CONNECTION || env.SSH_TTY) return false
  return (
    ['darwin', 'win32'].includes(process.platform) || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME)
  )
}

/** On Windows and in WSL, `open` puts the URL between double quotes in a PowerShell script, where `$(…)` would run. */
export function inertUrl(href: string): string {
  return href.replace(/["$`]/g, encodeURIComponent)
}

/** Honours BROWSER. A browser that does not start is only a warning, since the URL has been shown. */
export async function openBrowser(url: string, {cwd, env, stderr}: Context): Promise<boolean> {
  try {
    if (!isWebUrl(url)) throw new Error('only http and https URLs are opened')
    const {href} = new URL(url)
    // `open` passes on this process's environment, and the keep-alive process may not have the caller's display.
    const usesXdgOpen = process.platform === 'linux' && !env.WSL_DISTRO_NAME
    const [command, ...args] = splitWords(env.BROWSER || (usesXdgOpen ? 'xdg-open' : ''))
    const words = args.includes('%s') ? args.map((word) => (word === '%s' ? href : word)) : [...args, href]
    const child = command
      ? spawnProgram(command, words, {cwd, detached: true, env, stdio: 'ignore'})
      : await open(inertUrl(href))
    child.unref()
    if (child.pid === undefined) await once(child, 'spawn')
    return true
  } catch (error) {
    stderr.warn(`No browser was opened: ${messageOf(error)}. Open the URL yourself.`)
    return false
  }
}
