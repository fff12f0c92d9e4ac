// Aligned columns, for a person and for grep alike.
import {oneLine} from '../text/escape.js'
import {rulerFor} from '../text/width.js'
import type {Output} from './output.js'

const WIDEST_PADDED_CELL = 60
const NARROWEST_LAST_CELL = 20
const GAP = 2

/** One line per row. Only a terminal gets the header, a bold first column and a last column that is cut to fit. */
export async function printTable(stdout: Output, rows: string[][], header?: string[]): Promise<void> {
  const {columns, isTerminal, paint} = stdout
  const hasHeader = header !== undefined && isTerminal && rows.length > 0
  const cells = (hasHeader ? [header, ...rows] : rows).map((row) => row.map(oneLine))
  const ruler = await rulerFor(cells.flatMap((row) => (isTerminal ? row : row.slice(0, -1))))
  const widths = cells.map((row) => row.slice(0, -1).map((cell) => ruler.widthOf(cell)))

  // One long cell must not push every other row's text off the screen.
  const widest = Math.min(WIDEST_PADDED_CELL, isTerminal ? columns / 2 : Infinity)
  const columnWidths: number[] = []
  for (const row of widths)
    for (const [column, width] of row.entries())
      columnWidths[column] = Math.max(columnWidths[column] ?? 0, width > widest ? 0 : width)

  const format = (row: string[], index: number): string => {
    let used = 0
    const padded = widths[index]!.map((width, column) => {
      const padding = Math.max(0, columnWidths[column]! - width) + GAP
      used += width + padding
      return row[column] + ' '.repeat(padding)
    })
    const last = row.at(-1) ?? ''
    const shown = [...padded, isTerminal ? ruler.fit(last, Math.max(NARROWEST_LAST_CELL, columns - used)) : last]
    if (hasHeader && index === 0) return paint.dim(shown.join('').trimEnd())
    return (paint.bold(shown[0]!) + shown.slice(1).join('')).trimEnd()
  }
  return stdout.lines(cells.map(format))
}
