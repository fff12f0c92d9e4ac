// The properties of a schema, nested ones too, each under the key that a pair would name it by.
import {fieldNames, typeLabel, valueNotes} from '../schema/describe.js'
import type {Shape} from '../schema/shape.js'
import {oneLine} from '../text/escape.js'
import type {Paint} from '../terminal/paint.js'

interface Parent {
  fields: Shape[]
  prefix: string
}

// Schemas share and recur, so a small one can unfold without end.
const DEEPEST = 10
const MOST_LINES = 500

/** As many levels as fit, so that one large argument does not crowd out the others. */
export function fieldLines(shape: Shape, paint: Paint): string[] {
  let shown = [...linesOf(shape, '', [], 1, paint)]
  for (let depth = 2; depth <= DEEPEST; depth++) {
    const deeper: string[] = []
    for (const line of linesOf(shape, '', [], depth, paint))
      if (deeper.push(line) > Math.max(MOST_LINES, shown.length)) return shown
    shown = deeper
  }
  return shown
}

function* linesOf(
  shape: Shape,
  prefix: string,
  parents: Parent[],
  depth: number,
  paint: Paint,
): Generator<string, void> {
  const names = fieldNames(shape)
  if (names.length === 0) {
    const isList = shape.types?.has('array') && !prefix.endsWith('.0.0.0.')
    if (isList) yield* linesOf(shape.item(0), `${prefix}0.`, parents, depth, paint)
    return
  }

  const fields = names.map((name) => shape.property(name))
  const isSame = (other: Shape[]): boolean =>
    other.length === fields.length && other.every((field, at) => field === fields[at])
  const repeated = parents.find((parent) => isSame(parent.fields))
  if (repeated || parents.length === depth) {
    const note = repeated ? `like ${oneLine(repeated.prefix.slice(0, -1)) || 'the whole'}` : 'see --json'
    yield `  ${oneLine(prefix)}…  ${note}`
    return
  }

  for (const [index, name] of names.entries()) {
    const field = fields[index]!
    const notes = [typeLabel(field), shape.required.includes(name) && paint.red('required'), ...valueNotes(field)]
    yield `  ${paint.cyan(oneLine(prefix + name))}  ${notes.filter(Boolean).join('; ')}`
    if (field.description) yield `      ${oneLine(field.description)}`
    yield* linesOf(field, `${prefix}${name}.`, [...parents, {fields, prefix}], depth, paint)
  }
}
