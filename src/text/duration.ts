const UNIT_SECONDS = {'': 1, ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400}

/** The seconds in `90`, `90s`, `5m` or `2h`. Undefined for anything else. */
export function parseSeconds(text: string): number | undefined {
  const [, amount, unit] = /^(\d+\.?\d*|\.\d+)(ms|[smhd]|)$/.exec(text) ?? []
  return amount === undefined ? undefined : Number(amount) * UNIT_SECONDS[unit as keyof typeof UNIT_SECONDS]
}
