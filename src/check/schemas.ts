// The faults in one JSON Schema.
import {hasCode, messageOf} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {asObject, type JsonObject, stringsIn} from '../json/values.js'
import {ASSERTIONS} from '../schema/constraints.js'
import {Shape} from '../schema/shape.js'
import {truncate} from '../text/escape.js'
import {contradictionsIn} from './contradictions.js'
import {defaultErrors} from './defaults.js'
import {type Finding, finding} from './findings.js'
import {misspelling, Vocabulary} from './spelling.js'
import {nameOf, type Subschema, subschemasOf} from './subschemas.js'
import {validityFaults} from './validity.js'

const KEYWORDS = new Vocabulary(
  `${[...ASSERTIONS].join(' ')} allOf anyOf oneOf $ref $defs definitions
  title description default examples deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema`,
  // The rest of JSON Schema, and what OpenAPI and common generators add.
  `$schema $id id $anchor $comment $vocabulary $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor
  example discriminator enumNames enumTitles encoding`,
)
// The branches of a small schema can combine in very many ways.
const MOST_SHAPES = 10_000

export interface SchemaReport {
  findings: Finding[]
  /** The keywords that were meant by misspelt ones, whose absence is no further fault. */
  meant: Set<string>
}

/** `reported` holds the JSON Pointers of places whose fault has been said already. */
export function checkSchema(schema: JsonObject, place: string, reported: string[] = []): SchemaReport {
  try {
    return findFaults(schema, place, reported)
  } catch (error) {
    // Validators recurse, so what overflows the stack here does so in a client too.
    if (!(error instanceof RangeError)) throw error
    return {findings: [finding('invalid-schema', place, 'It is nested too deeply for a validator.')], meant: new Set()}
  }
}

function findFaults(schema: JsonObject, place: string, reported: string[]): SchemaReport {
  const subschemas = subschemasOf(schema)
  const typos = subschemas.flatMap(({node, pointer}) =>
    KEYWORDS.typosIn(node).map(([written, meant]) => ({meant, pointer, written})),
  )
  const meant = new Set(typos.map((typo) => typo.meant))
  const invalid = [...validityFaults(schema, subschemas)].filter(
    ([pointer]) => !(meant.has('$defs') && pointer.endsWith('/$ref')),
  )
  const undeclared =
    meant.has('properties') || subschemas.every(declaresItsRequired) ? [] : undeclaredRequired(Shape.of(schema))
  const findings = [
    ...invalid
      .filter(([pointer]) => !reported.includes(pointer))
      .map(([pointer, fault]) => finding('invalid-schema', place, `${pointer.slice(1) || 'It'} ${fault}.`)),
    ...typos.map(({meant, pointer, written}) =>
      finding('misspelt-keyword', place, `In ${nameOf(pointer)}, ${misspelling(written, meant)}`),
    ),
    ...undeclared.map((path) => finding('undeclared-required', place, `${path} is required, but not declared.`)),
    // What an invalid schema allows is anybody's guess.
    ...(invalid.length === 0 ? checkValues(schema, subschemas, place) : []),
  ]
  return {findings, meant}
}

function checkValues(schema: JsonObject, subschemas: Subschema[], place: string): Finding[] {
  const contradictions = [...contradictionsIn(schema, subschemas)]
  if (contradictions.length > 0)
    return contradictions.map(([pointer, reason]) =>
      finding('unsatisfiable-schema', place, `Nothing can satisfy ${nameOf(pointer)}: ${reason}.`),
    )
  try {
    return [...defaultErrors(schema, subschemas)].map(([{node, pointer}, error]) => {
      const value = truncate(stringifyJson(node.default), 60)
      return finding('invalid-default', place, `The default of ${nameOf(pointer)}, ${value}, does not fit: ${error}.`)
    })
  } catch (error) {
    const reason = truncate(messageOf(error), 300)
    return hasCode(error, 'LIMIT')
      ? [finding('invalid-default', place, `Its defaults could not be checked: ${reason}.`)]
      : [finding('invalid-schema', place, `It does not compile: ${reason}.`)]
  }
}

/** It holds of nearly all schemas, which spares the far slower search through references and branches. */
function declaresItsRequired({node}: Subschema): boolean {
  return stringsIn(node.required).every((name) => Object.hasOwn(asObject(node.properties), name))
}

/** Each fault under its shortest path. */
function undeclaredRequired(root: Shape): string[] {
  const prefixes = new Map([[root, '']])
  const visit = (shape: Shape, prefix: string): unknown =>
    prefixes.size < MOST_SHAPES && !prefixes.has(shape) && prefixes.set(shape, prefix)
  const paths: string[] = []
  for (const [shape, prefix] of prefixes) {
    for (const name of shape.required) if (!shape.declares(name)) paths.push(prefix + name)
    for (const name of shape.propertyNames) visit(shape.property(name), `${prefix}${name}.`)
    if (shape.types?.has('array')) visit(shape.item(0), `${prefix}0.`)
  }
  return paths
}
