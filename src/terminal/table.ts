// Aligned columns, for a person and for grep alike.
import {oneLine, truncate} from '../text/escape.js'
import type {Output} from './output.js'

const WIDEST_PADDED_CELL = 60

/** One line per row. On a terminal the first column is bold and the last is cut to fit. */
export function printTable(stdout: Output, rows: string[][]): Promise<void> {
  const cells = rows.map((row) => row.map(oneLine))
  // One long cell must not push every other row's text off the screen.
  const widest = Math.min(WIDEST_PADDED_CELL, stdout.isTerminal ? stdout.columns / 2 : Infinity)
  const widths: number[] = []
  for (const row of cells)
    for (const [index, {length}] of row.entries())
      widths[index] = Math.max(widths[index] ?? 0, length > widest ? 0 : length)

  const format = (row: string[]): string => {
    const padded = row.slice(0, -1).map((cell, index) => `${cell.padEnd(widths[index]!)}  `)
    const room = stdout.isTerminal ? Math.max(20, stdout.columns - padded.join('').length) : Infinity
    const [first = '', ...rest] = [...padded, truncate(row.at(-1) ?? '', room)]
    return (stdout.paint.bold(first) + rest.join('')).trimEnd()
  }
  return stdout.lines(cells.map(format))
}
