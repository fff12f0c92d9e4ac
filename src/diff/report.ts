// The changes as lines for a person.
import type {Paint} from '../terminal/paint.js'
import {oneLine} from '../text/escape.js'
import {type Change, KINDS} from './changes.js'

export function reportLines(changes: Change[], {green, red, yellow}: Paint): string[] {
  if (changes.length === 0) return ['No changes.']
  const colours = {breaking: red, compatible: green, unclassified: yellow}
  const lines = changes.map((change) => {
    const {kind, message, path} = change
    return `${colours[kind](kind.padEnd(12))} ${oneLine(`${subjectOf(change)}${path && ` ${path}`}: ${message}`)}`
  })
  const tally = KINDS.map((kind) => `${changes.filter((change) => change.kind === kind).length} ${kind}`)
  return [...lines, `${tally.join(', ')}.`]
}

function subjectOf({prompt, resourceTemplate, tool}: Change): string {
  if (prompt !== undefined) return `prompt ${prompt}`
  return resourceTemplate === undefined ? (tool ?? 'server') : `template ${resourceTemplate}`
}
