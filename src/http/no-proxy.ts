// NO_PROXY: names with their subdomains, addresses and CIDR ranges, each with an optional port, or *.
import {BlockList, isIP} from 'node:net'

export function isExempt(url: URL, list: string): boolean {
  const host = bareHost(url).replace(/\.$/, '')
  const port = url.port || (url.protocol === 'https:' ? '443' : '80')
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((item) => {
      const [, pattern = item, onlyPort = port] =
        /^\[(.+)\](?::(\d+))?$/.exec(item) ?? /^([^:]+):(\d+)$/.exec(item) ?? []
      return (
        onlyPort === port && (pattern === '*' || (isIP(host) ? isInRange(host, pattern) : isInDomain(host, pattern)))
      )
    })
}

/** An IPv6 address loses its brackets. */
export function bareHost({hostname}: URL): string {
  return hostname.replace(/^\[|\]$/g, '')
}

function isInDomain(host: string, pattern: string): boolean {
  const domain = pattern.replace(/^\*?\.|\.$/g, '')
  return domain !== '' && `.${host}`.endsWith(`.${domain}`)
}

function isInRange(address: string, pattern: string): boolean {
  const [family, width] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const)
  const [, start = '', bits = width] = /^([^/]+)(?:\/(\d+))?$/.exec(pattern) ?? []
  if (isIP(start) !== isIP(address) || Number(bits) > width) return false
  const range = new BlockList()
  range.addSubnet(start, Number(bits), family)
  return range.check(address, family)
}
