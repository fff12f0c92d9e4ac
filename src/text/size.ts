const UNIT_BYTES = {'': 1, k: 1000, m: 1_000_000}

/** The bytes in `900`, `20k` or `1.5M`. Undefined for anything else. */
export function parseBytes(text: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+(?=[km]))?)([km]?)b?$/.exec(text.toLowerCase()) ?? []
  return amount === undefined ? undefined : Math.round(Number(amount) * UNIT_BYTES[unit as keyof typeof UNIT_BYTES])
}

/**
 * The start of the text, within `room` bytes as `sizeOf` counts them. It ends with a whole line, unless that would
 * leave half of the room unused, and else with a whole character.
 */
export function headOf(text: string, room: number, sizeOf = (head: string): number => Buffer.byteLength(head)): string {
  const start = (length: number): string =>
    text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length)
  let length = 0
  for (let most = Math.min(text.length, room); length < most;) {
    const middle = Math.ceil((length + most) / 2)
    if (sizeOf(start(middle)) <= room) length = middle
    else most = middle - 1
  }
  if (length === text.length) return text
  const head = start(length)
  const lineEnd = head.lastIndexOf('\n') + 1
  return lineEnd * 2 >= head.length ? head.slice(0, lineEnd) : head
}
