// An array of objects as a table, with a column for each key.
type JsonObject = Record<string, unknown>

/** Also takes an object whose only member is such an array, as many tools return. Undefined for anything else. */
export async function drawRecords(value: unknown, columns: number): Promise<string | undefined> {
  const members = isPlainObject(value) ? Object.values(value) : [value]
  const [records] = members
  if (members.length !== 1 || !Array.isArray(records) || !records.every(isPlainObject)) return undefined
  const keys = [...new Set(records.flatMap((record) => Object.keys(record)))]
  if (keys.length === 0) return undefined
  const rows = records.map((record) => keys.map((key) => (Object.hasOwn(record, key) ? cellOf(record[key]) : '')))
  return (await import('./table.js')).drawTable([keys, ...rows], columns)
}

// A number too long for a double is an object too, but not a plain one.
function isPlainObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype
}

function cellOf(value: unknown): string {
  return isPlainObject(value) || Array.isArray(value) ? JSON.stringify(value) : String(value)
}
