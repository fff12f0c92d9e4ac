// The few styles that mcpcli uses.
const STYLES = {bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36}

export type Paint = Record<keyof typeof STYLES, (text: string) => string>

export function painter(hasColour: boolean): Paint {
  const styles = Object.entries(STYLES).map(([name, code]) => [
    name,
    (text: string): string => (hasColour && text ? `\x1b[${code}m${text}\x1b[0m` : text),
  ])
  return Object.fromEntries(styles) as Paint
}
