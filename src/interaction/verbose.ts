// What -v and -vv show of a connection.
import {stringifyJson} from '../json/exact.js'
import type {ConnectionEvent} from '../mcp/requester.js'
import {asTyped} from '../schema/describe.js'
import type {Notices} from '../terminal/notices.js'

export function showEvent(event: ConnectionEvent, verbosity: number, stderr: Notices): void {
  if (event.type === 'warning') return stderr.warn(event.text)
  if (event.type === 'forgiven' && event.kind === 'header-mark') return stderr.warn(event.detail)
  if (verbosity === 0) return
  const show = (label: string, text: string): void => stderr.log(`${stderr.paint.dim(label)} ${text}`)
  if (event.type === 'log') show('[stderr]', event.line)
  else if (event.type === 'forgiven') show(`[${event.kind}]`, event.detail)
  else if (event.type === 'stack') show('[plugin]', event.stack)
  else if (event.type === 'trace' && verbosity > 1) show('[http]', event.line)
  else if (event.type === 'traffic' && verbosity > 1 && event.direction !== 'refused')
    show(event.direction === 'sent' ? '>' : '<', stringifyJson(event.message))
  else if (event.type === 'notification' && event.method === 'notifications/message') {
    const {data = '', level = 'log', logger} = event.params
    show(`[${[level, logger].filter(Boolean).map(asTyped).join(' ')}]`, asTyped(data))
  }
}
