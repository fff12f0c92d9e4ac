// The results of transcripts as JUnit XML: a suite for each file, and a case for each command.
import {readFileSync, truncateSync} from 'node:fs'
import {writeFile} from 'node:fs/promises'
import {dirname} from 'node:path'

import {CliError, systemReason, usageError} from '../errors.js'
import {makeFolders} from '../files/make-folders.js'
import {isFile} from '../files/stats.js'
import {unicodeEscape} from '../json/narrow.js'
import {truncate} from '../text/escape.js'
import {failureLines} from './report.js'
import type {CommandResult, FileResult} from './run.js'

// XML has no way to write these, not even as references.
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu
const ENTITIES: Record<string, string> = {'"': '&quot;', '&': '&amp;', '<': '&lt;', '>': '&gt;'}
const MOST_NAME_LENGTH = 200

/** Empties the file, so that no earlier report stands for a run that is cut short. */
export function prepareJunit(path: string): void {
  // `--junit tests/*.txt`, with the report's name forgotten, must not cost the first transcript.
  const old = writing(path, () => (isFile(path) ? readFileSync(path, 'utf8').trimStart() : ''))
  if (old && !/^<(?:\?xml|testsuite)/.test(old))
    throw usageError(`${path} is not a report, so --junit leaves it alone.`, 'Name another file: --junit report.xml')
  writing(path, () => (old ? truncateSync(path) : makeFolders(dirname(path), 0o777)))
}

export async function writeJunit(path: string, results: FileResult[]): Promise<void> {
  await writeFile(path, junitXml(results)).catch((error: unknown) => {
    throw writeFailure(path, error)
  })
}

export function junitXml(results: FileResult[]): string {
  const suites = results.map((result) => ({cases: casesOf(result), result}))
  const totals = (some: typeof suites): Attributes => ({
    tests: sum(some.map(({cases}) => cases.length)),
    failures: some.filter(({result}) => result.failure).length,
    errors: 0,
    time: sum(some.map(({result}) => result.seconds)).toFixed(3),
  })
  const children = suites.map((suite) =>
    element('testsuite', {name: suite.result.name, ...totals([suite])}, suite.cases),
  )
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', {name: 'mcpcli', ...totals(suites)}, children)}\n`
}

function casesOf(result: FileResult): string[] {
  const {commands, failure, name: file} = result
  const failed = (): string => {
    const message = truncate(failure!.message, MOST_NAME_LENGTH)
    return `<failure message="${escape(message)}">${escape(failureLines(result).join('\n'))}</failure>`
  }
  const caseOf = ({command, line, seconds}: CommandResult): string => {
    const name = truncate(`${line}: ${command}`, MOST_NAME_LENGTH)
    const children = line === failure?.line ? [failed()] : seconds === undefined ? ['<skipped/>'] : []
    return element('testcase', {classname: file, name, file, line, time: (seconds ?? 0).toFixed(3)}, children)
  }
  const isFileAtFault = failure && !commands.some(({line}) => line === failure.line)
  const own = isFileAtFault ? [element('testcase', {classname: file, name: file, file, time: 0}, [failed()])] : []
  return [...own, ...commands.map(caseOf)]
}

type Attributes = Record<string, number | string>

function element(name: string, attributes: Attributes, children: string[]): string {
  const start = [name, ...Object.entries(attributes).map(([key, value]) => `${key}="${escape(String(value))}"`)].join(
    ' ',
  )
  return children.length === 0 ? `<${start}/>` : `<${start}>\n${children.join('\n')}\n</${name}>`
}

function escape(text: string): string {
  return text.replace(NOT_XML, unicodeEscape).replace(/["&<>]/g, (character) => ENTITIES[character]!)
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0)

function writing<T>(path: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw writeFailure(path, error)
  }
}

function writeFailure(path: string, cause: unknown): CliError {
  const hint = 'Check the path of --junit, its permissions and the free space.'
  return new CliError('WRITE_FAILED', `Cannot write ${path}: ${systemReason(cause)}.`, hint, {cause})
}
