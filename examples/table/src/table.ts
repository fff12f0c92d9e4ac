// Lays out rows in columns.
import stringWidth from 'string-width'

const GAP = '  '
const NUMBER = /^-?\d[\d,]*(?:\.\d+)?$|^$/

/** The first row is the header. Undefined when the table is too wide: nothing is ever cut off. */
export function drawTable(rows: string[][], columns: number): string | undefined {
  const cells = rows.map((row) => row.map((cell) => cell.replaceAll('\t', ' ').split(/\r\n|[\r\n]/)))
  const widths: number[] = []
  for (const row of cells)
    for (const [index, lines] of row.entries())
      for (const line of lines) widths[index] = Math.max(widths[index] ?? 0, widthOf(line))
  if (rows.length < 2 || widths.reduce((sum, width) => sum + GAP.length + width, -GAP.length) > columns)
    return undefined

  const isNumeric = widths.map((_, index) => rows.slice(1).every((row) => NUMBER.test(row[index] ?? '')))
  const pad = (text: string, index: number): string => {
    const space = ' '.repeat(widths[index] - widthOf(text))
    return isNumeric[index] ? space + text : text + space
  }
  const linesOf = (row: string[][]): string[] =>
    Array.from({length: Math.max(...row.map(({length}) => length))}, (_, line) =>
      row
        .map((lines, index) => pad(lines[line] ?? '', index))
        .join(GAP)
        .trimEnd(),
    )
  const rule = widths.map((width) => '─'.repeat(width)).join(GAP)
  return [...linesOf(cells[0]), rule, ...cells.slice(1).flatMap(linesOf)].join('\n')
}

// Most cells are ASCII, and measuring by grapheme is many times slower.
function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text)
}
