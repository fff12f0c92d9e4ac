// An inspection as lines for a person.
import type {Paint} from '../terminal/paint.js'
import {counted} from '../text/count.js'
import {oneLine} from '../text/escape.js'
import type {Finding} from './findings.js'
import type {Sizes} from './sizes.js'

export interface Inspection extends Sizes {
  findings: Finding[]
  protocolVersion?: string
  /** From the start of the server, or of the connection, to the end of the handshake. */
  startMs: number
}

const MOST_PLACES = 5

/** A fault that several places share has one line, and a rule's fix is given once. */
export function reportLines(inspection: Inspection, {dim, red, yellow}: Paint): string[] {
  const {findings, largestTools, protocolVersion, startMs, toolCount, toolListBytes} = inspection
  const ofRules = groupBy(findings, ({rule}) => rule).flatMap((ofRule) => {
    const {fix, rule, severity} = ofRule[0]!
    const lines = groupBy(ofRule, ({message}) => message).map(
      (same) =>
        `${(severity === 'error' ? red : yellow)(severity)} ${placesOf(same)}: ${oneLine(same[0]!.message)} ${dim(`[${rule}]`)}`,
    )
    return [...lines, dim(`  Fix: ${fix}`)]
  })
  const largest = largestTools.map(
    ({bytes, name, share}) => `${oneLine(name)} (${counted(bytes, 'byte')}, ${percentage(share)})`,
  )
  const errors = findings.filter(({severity}) => severity === 'error').length
  const size = `${counted(toolCount, 'tool')} in ${counted(toolListBytes, 'byte')}`
  const tally = `${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}`
  return [
    ...ofRules,
    ...(toolCount > 1 ? [`Largest tools: ${largest.join(', ')}.`] : []),
    `Started in ${startMs} ms on revision ${oneLine(String(protocolVersion))}; ${size}. ${tally}.`,
  ]
}

function groupBy(findings: Finding[], keyOf: (finding: Finding) => string): Finding[][] {
  const groups = new Map<string, Finding[]>()
  for (const found of findings) {
    if (!groups.has(keyOf(found))) groups.set(keyOf(found), [])
    groups.get(keyOf(found))!.push(found)
  }
  return [...groups.values()]
}

function placesOf(findings: Finding[]): string {
  const places = findings.slice(0, MOST_PLACES).map(({place}) => oneLine(place))
  return (
    places.join('; ') +
    (findings.length > MOST_PLACES ? `; and ${findings.length - MOST_PLACES} more (see --json)` : '')
  )
}

function percentage(share: number): string {
  return share < 0.01 ? 'under 1%' : `${Math.round(share * 100)}%`
}
