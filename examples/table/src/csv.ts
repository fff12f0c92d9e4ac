// A CSV resource as a table. A pipe gets the CSV itself.
import type {KnownBlocks, Renderer} from 'mcpcli'

const render: Renderer<KnownBlocks['resource']> = async ({resource}, {columns, isTerminal}) => {
  if (!isTerminal || typeof resource.text !== 'string') return undefined
  const [{CsvError, parse}, {drawTable}] = await Promise.all([import('csv-parse/sync'), import('./table.js')])
  try {
    return drawTable(parse(resource.text, {bom: true, relax_column_count: true, skip_empty_lines: true}), columns)
  } catch (error) {
    if (error instanceof CsvError) return undefined
    throw error
  }
}

export default render
