// The rules for Windows that are plain text, and so can be checked anywhere.
import assert from 'node:assert/strict'
import {spawnSync} from 'node:child_process'

import fc from 'fast-check'

import {asEnvironment} from '../../src/environment.ts'
import {batchArguments, scriptOfShim} from '../../src/files/batch-files.ts'
import {inertUrl} from '../../src/terminal/browser.ts'
import {commandLine} from '../../src/text/command-line.ts'
import {splitWords} from '../../src/text/words.ts'
import {needs} from '../support/processes.js'
import {property} from '../support/properties.js'

const word = fc.string({unit: fc.constantFrom(...'a1 "\'\\&|<>^!()$`;,=@-.#“’')})

/** The part of a line in which cmd.exe acts on operators. */
const outsideQuotes = (line) => line.replace(/"[^"]*"/g, '')

/** As the C runtime splits a command line. */
function argumentsOf(line) {
  const unescape = (text) => text.replace(/(\\*)\1(""|$)/g, (_, backslashes, end) => backslashes + end.slice(1))
  return [...line.matchAll(/"((?:[^"]|"")*)"|\S+/g)].map(([bare, quoted]) =>
    quoted === undefined ? bare : unescape(quoted),
  )
}

describe('batch files', () => {
  const lineFor = (args, text = '') => batchArguments('C:\\a b.cmd', text, args).at(-1).slice(1, -1)

  property('arguments arrive as they are, with no operator outside quotes', fc.array(word), (words) => {
    assert.deepEqual(argumentsOf(lineFor(words)), ['C:\\a b.cmd', ...words])
    assert.doesNotMatch(outsideQuotes(lineFor(words)), /["&|<>^()]/)
  })

  it('refuses what cmd.exe would change, and does not show the value', () => {
    for (const [given, message, text] of [
      ['secret%', /the % in argument 1\.$/],
      ['secret\r', /line break/],
      ['secret\n', /line break/],
      ['secret!', /the !/, 'setlocal enabledelayedexpansion'],
      ['secret^', /the \^/, 'call other.cmd %*'],
      ['secret'.repeat(2000), /too long/],
    ])
      assert.throws(
        () => lineFor([given], text),
        (error) => message.test(error.message) && !error.message.includes('secret'),
      )
  })

  it('goes around only a shim that does nothing but run Node', () => {
    const shim = '  SET "_prog=node"\r\n)\r\ntitle %COMSPEC% & "%_prog%"  "%dp0%\\..\\a\\cli.js" %*\r\n'
    assert.equal(scriptOfShim(shim), '..\\a\\cli.js')
    const others = [`@SET LEVEL=1\r\n${shim}`, `${shim}echo more`, shim.replace('  "%dp0', ' --flag "%dp0')]
    for (const other of [...others, shim.replace('=node', '=sh')]) assert.equal(scriptOfShim(other), undefined)
  })
})

describe('hints on Windows', () => {
  const line = (...words) => commandLine(words, 'win32')

  it('use the quotes that every shell there knows', () => {
    assert.equal(line('-s', 'C:\\my srv\\a.js', 'a=1', ''), 'mcpcli -s "C:\\my srv\\a.js" a=1 ""')
    assert.equal(line('%TOKEN%', 'a%20b%C3%A9'), 'mcpcli "\\u0025TOKEN%" "a%20b%C3%A9"')
  })

  property('hold no operator that cmd.exe would act on', fc.array(word), (words) =>
    assert.doesNotMatch(outsideQuotes(line(...words)), /["&|<>^]/),
  )

  it('read back as the same words in PowerShell', function () {
    const words = ['a b', 'C:\\a b\\c', "it's", '$(exit 3)', '`n', 'a&b', 'a,b', '@a', '{"a":1}', '“a’ $b', '#', '-a.b']
    const script = `function mcpcli {ConvertTo-Json $args -EscapeHandling EscapeNonAscii}; ${line(...words)}`
    const encoded = Buffer.from(script, 'utf16le').toString('base64')
    assert.deepEqual(JSON.parse(spawnSync(needs(this, 'pwsh'), ['-NoProfile', '-e', encoded]).stdout), words)
  })
})

describe('text for Windows', () => {
  it('a URL for the browser holds nothing that PowerShell expands', () =>
    assert.equal(inertUrl('https://a.test/?b=$(c)`n&d=%20'), 'https://a.test/?b=%24(c)%60n&d=%20'))

  it('an apostrophe within a name is no quote', () => {
    const path = "C:\\Users\\O'Neil\\a.js"
    assert.deepEqual(splitWords(`${path} '${path}' a='b c'`, 'win32'), [path, path, 'a=b c'])
  })

  it('a variable is found in any case, there only', () => {
    assert.equal(asEnvironment({Path: 'a'}, 'win32').PATH, 'a')
    assert.deepEqual({...asEnvironment({Path: 'a'}, 'win32')}, {Path: 'a'})
    assert.equal(asEnvironment({Path: 'a'}, 'linux').PATH, undefined)
  })
})
