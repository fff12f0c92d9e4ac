// The results of transcripts, for a person.
import type {Paint} from '../terminal/paint.js'
import {counted} from '../text/count.js'
import {escapeControls, oneLine, truncate} from '../text/escape.js'
import type {FileResult} from './run.js'

const MOST_DETAILS = 250
const MOST_LENGTH = 1000

export function resultLines(result: FileResult, paint: Paint): string[] {
  const {commands, failure, name, updatedCount} = result
  const updated = updatedCount > 0 ? `, ${updatedCount} updated` : ''
  const counts = `${oneLine(name)}: ${counted(commands.length, 'command')}${updated}`
  if (!failure) return [`${paint.green('ok')}   ${counts}`]

  const [heading, ...details] = failureLines(result)
  const painted = (line: string): string =>
    line.startsWith('- ') ? paint.red(line) : line.startsWith('+ ') ? paint.green(line) : line
  const lines = [`${paint.red('FAIL')} ${heading}`, ...details.map((line) => `     ${painted(line)}`)]
  return updatedCount > 0 ? [...lines, `     Updated ${counted(updatedCount, 'command')} before it.`] : lines
}

/** The first is `FILE:LINE: message`, which editors and CI turn into a link. */
export function failureLines({commands, failure, name}: FileResult): string[] {
  const {details, line, message} = failure!
  const command = commands.find((other) => other.line === line)?.command
  const place = line === undefined ? oneLine(name) : `${oneLine(name)}:${line}`
  const shown = details.length > MOST_DETAILS ? [...details.slice(0, MOST_DETAILS), '…'] : details
  return [`${place}: ${message}`, ...(command === undefined ? [] : [`$ ${command}`]), ...shown].map((text) =>
    escapeControls(truncate(text, MOST_LENGTH), false),
  )
}

export function summary(results: FileResult[]): string {
  const failedCount = results.filter(({failure}) => failure).length
  return `${counted(results.length - failedCount, 'file')} passed, ${failedCount} failed.`
}
