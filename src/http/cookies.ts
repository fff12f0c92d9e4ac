// The cookies of one origin, for the life of a connection. A load balancer finds the session's replica by them.
import {parse} from 'set-cookie-parser'

interface Cookie {
  expiresAt: number
  name: string
  path: string
  value: string
}

const MOST_COOKIES = 50

export class Cookies {
  readonly #cookies = new Map<string, Cookie>()

  /** The Cookie header: those of the user's own that the server has not set anew, and the server's. */
  headerFor({pathname}: URL, given = ''): string {
    const sent = [...this.#cookies.values()].filter(
      ({expiresAt, path}) => expiresAt > Date.now() && `${pathname}/`.startsWith(path.replace(/\/?$/, '/')),
    )
    const own = given.split(/; */).filter((pair) => pair && !sent.some(({name}) => pair.startsWith(`${name}=`)))
    return [...own, ...sent.map(({name, value}) => `${name}=${value}`)].join('; ')
  }

  take(headers: string[], {pathname}: URL): void {
    for (const {expires, maxAge, name, path, value} of parse(headers, {decodeValues: false})) {
      const expiresAt = Number.isFinite(maxAge) ? Date.now() + maxAge! * 1000 : (expires?.getTime() ?? Infinity)
      const cookie = {
        expiresAt: Number.isNaN(expiresAt) ? Infinity : expiresAt,
        name,
        path: path?.startsWith('/') ? path : pathname.slice(0, pathname.lastIndexOf('/')),
        value,
      }
      const key = `${name};${cookie.path}`
      this.#cookies.delete(key)
      if (name && cookie.expiresAt > Date.now()) this.#cookies.set(key, cookie)
      if (this.#cookies.size > MOST_COOKIES) this.#cookies.delete(this.#cookies.keys().next().value!)
    }
  }
}
