// Fetches one of a server's lists, and finds the faults in how it is served.
import {hasCode, messageOf} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {asArray} from '../json/values.js'
import type {Call} from '../mcp/call.js'
import {type ListName, LISTS} from '../mcp/list-kinds.js'
import {fetchList, fetchListOrNone} from '../mcp/lists.js'
import {truncate} from '../text/escape.js'
import {type Finding, finding} from './findings.js'
import {misspelling, Vocabulary} from './spelling.js'
import type {TrafficRecord} from './traffic.js'

export interface ServedList {
  findings: Finding[]
  /** As they came, malformed and repeated ones too. */
  items: unknown[]
}

const PAGE_KEYS = new Vocabulary('nextCursor')

export async function inspectList(call: Call, name: ListName, record: TrafficRecord): Promise<ServedList> {
  const {method} = LISTS[name]
  const findings: Finding[] = []
  try {
    // A server may have resources and no method for templates.
    await (name === 'resourceTemplates' ? fetchListOrNone : fetchList)(call, name)
  } catch (error) {
    if (!hasCode(error, 'RPC_ERROR', 'LIMIT')) throw error
    findings.push(finding('list-failed', method, messageOf(error)))
  }

  const results = record.resultsOf(method)
  let pages = results.map((result) => asArray(result[name]))
  // The core leaves a list at a cursor only when that cursor has come before, and its page brings nothing new.
  const cursor = results.at(-1)?.nextCursor
  if (findings.length === 0 && cursor != null) {
    const message = `The cursor ${truncate(stringifyJson(cursor), 80)} comes again with nothing new, so the list never ends.`
    findings.push(finding('cursor-loop', method, message))
    pages.pop()
  }
  // What a list that never ends repeats is no further fault.
  if (findings.length > 0) pages = [...new Map(pages.map((page) => [stringifyJson(page), page])).values()]
  for (const typo of results.flatMap((result) => PAGE_KEYS.typosIn(result)))
    findings.push(finding('misspelt-keyword', `reply to ${method}`, misspelling(...typo)))
  return {findings, items: pages.flat()}
}
