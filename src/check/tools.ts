// The faults in a server's tool definitions.
import {faultsAs} from '../mcp/specification.js'
import {asObject, asString, isObject, type JsonObject} from '../json/values.js'
import {Shape} from '../schema/shape.js'
import {type Finding, finding} from './findings.js'
import {checkSchema} from './schemas.js'

const VALID_NAME = /^[\w.-]{1,128}$/
const PORTABLE_NAME = /^[\w-]{1,64}$/

export function checkTools(tools: unknown[]): Finding[] {
  const seen = new Set<string>()
  return tools.flatMap((tool, index) => {
    const name = asString(asObject(tool).name)
    const place = name ? `tool ${name}` : `tool number ${index + 1}`
    const findings = faultsAs('Tool', tool).map((fault) => finding('invalid-message', place, fault))
    if (!isObject(tool) || name === undefined) return findings

    if (seen.has(name)) findings.push(finding('duplicate-name', place, 'An earlier tool has the same name.'))
    else if (!VALID_NAME.test(name))
      findings.push(finding('invalid-name', place, 'The specification does not allow this name.'))
    else if (!PORTABLE_NAME.test(name))
      findings.push(finding('unportable-name', place, 'Some clients cannot pass this name to a model.'))
    seen.add(name)

    for (const key of ['inputSchema', 'outputSchema'])
      if (isObject(tool[key])) findings.push(...checkSchema(tool[key], `${place}, ${key}`))
    return [...findings, ...checkDescriptions(tool, place)]
  })
}

function checkDescriptions({description, inputSchema}: JsonObject, place: string): Finding[] {
  const shape = Shape.of(inputSchema)
  const bare = shape.propertyNames.filter((name) => !shape.property(name).description?.trim())
  return [
    ...(asString(description)?.trim() ? [] : [finding('missing-description', place, 'The tool has no description.')]),
    ...(bare.length > 0
      ? [finding('missing-description', `${place}, inputSchema`, `No description for ${bare.join(', ')}.`)]
      : []),
  ]
}
