// Words the error for a request or an answer that a recording lacks.
import {distance} from 'fastest-levenshtein'

import {stringifyJson} from '../../json/exact.js'
import {parseUserJson} from '../../json/parse.js'
import type {JsonObject} from '../../json/values.js'
import {oneLine, truncate} from '../../text/escape.js'
import {type Difference, differences, essenceOf} from './replay-compare.js'
import {type Exchange, subjectOf} from './replay-exchanges.js'
import {messageIn} from './replay-lines.js'

const SHOWN_LENGTH = 400
const SHOWN_DIFFERENCES = 3
// Only this much of two texts is compared, since the time grows with the product of their lengths.
const COMPARED_LENGTH = 64

export function paramsOf({request}: Exchange): JsonObject {
  return essenceOf(request && messageIn(request, parseUserJson).params)
}

export function missedRequest(exchanges: Exchange[], method: string, params: JsonObject): string {
  const lead = 'The recording has no answer to this request.'
  const alike = nearestBy(nearestBy(exchanges, 'method', method), 'subject', subjectOf(params))
  const nearest = least(alike, (exchange) => gapBetween(paramsOf(exchange), params) + (exchange.response ? 0 : 0.5))
  if (!nearest) return `${lead} It holds only a handshake.`

  const recorded = paramsOf(nearest)
  const fate = nearest.isRefused ? ', which a guard refused' : nearest.response ? '' : ', which got no response'
  const gap = nearest.method === method ? describeGap(recorded, params) : ''
  return `${lead} The nearest is ${oneLine(nearest.method)} ${shown(recorded)}${fate}.${gap}`
}

/** `recorded` are the answers that the same question got. */
export function missedAnswer(recorded: JsonObject[], answer: JsonObject): string {
  const nearest = least(recorded, (other) => gapBetween(other, answer))
  const lead = 'The recording has this request, but not with this answer to its question.'
  return `${lead} The nearest answer is ${shown(nearest)}.${describeGap(nearest, answer)}`
}

function describeGap(recorded: unknown, wanted: unknown): string {
  const all = [...differences(recorded, wanted)]
  const word = (value: unknown): string => (value === undefined ? 'nothing' : shown(value, SHOWN_LENGTH / 5))
  const describe = (one: Difference): string => `${oneLine(one.path)} (${word(one.recorded)}, not ${word(one.wanted)})`
  const more = all.length > SHOWN_DIFFERENCES ? ` and ${all.length - SHOWN_DIFFERENCES} more` : ''
  return all.length > 0 ? ` It differs in ${all.slice(0, SHOWN_DIFFERENCES).map(describe).join(', ')}${more}.` : ''
}

/** Each place that differs counts for more than any difference of spelling. */
function gapBetween(recorded: unknown, wanted: unknown): number {
  let gap = 0
  for (const one of differences(recorded, wanted))
    gap += 4 * COMPARED_LENGTH + textDistance(stringifyJson(one.recorded) ?? '', stringifyJson(one.wanted) ?? '')
  return gap
}

function least<T>(items: Iterable<T>, measure: (item: T) => number): T | undefined {
  let best: {item: T; size: number} | undefined
  for (const item of items) {
    const size = measure(item)
    if (!best || size < best.size) best = {item, size}
  }
  return best?.item
}

function nearestBy(exchanges: Exchange[], key: 'method' | 'subject', wanted: string): Exchange[] {
  const known = new Set(exchanges.map((exchange) => exchange[key]))
  const nearest = known.has(wanted) ? wanted : least(known, (text) => textDistance(text, wanted))
  return exchanges.filter((exchange) => exchange[key] === nearest)
}

function shown(value: unknown, length = SHOWN_LENGTH): string {
  return truncate(stringifyJson(value), length)
}

/** URIs and paths tend to differ only near their ends, so what two texts start with is left out. */
function textDistance(first: string, second: string): number {
  let start = 0
  while (start < first.length && first[start] === second[start]) start++
  return distance(first.slice(start, start + COMPARED_LENGTH), second.slice(start, start + COMPARED_LENGTH))
}
