// What HTTP allows in a header, and how MCP writes other text in one.

const PLAIN = /^(?!=\?base64\?.*\?=$)[!-~](?:[\t -~]*[!-~])?$/
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/

/** Text as MCP puts it in a header: as it is, or in its Base64 form if HTTP would alter it. */
export function headerValue(text: string): string {
  return PLAIN.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`
}

/** The reverse of `headerValue`. Undefined for a header that is missing or malformed. */
export function headerText(value: string | undefined): string | undefined {
  const base64 = /^=\?base64\?(.*)\?=$/.exec(value ?? '')?.[1]
  if (base64 === undefined) return /^[\t -~]*$/.test(value ?? '') ? value : undefined
  return BASE64.test(base64) ? Buffer.from(base64, 'base64').toString() : undefined
}

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name)
}

export function isHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e\x80-\xff]*$/.test(value)
}
