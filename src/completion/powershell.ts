// Tab in PowerShell. How it passes arguments to a program, and decodes its output, depends on the version and the
// code page. So the words come as JSON in Base64, and the answer is JSON in ASCII.
import {unicodeEscape} from '../json/narrow.js'
import {powerShellLiteral} from '../text/command-line.js'
import {oneLine} from '../text/escape.js'
import type {Candidate} from './candidate.js'
import type {Shell} from './shells.js'

const SCRIPT = `Register-ArgumentCompleter -Native -CommandName mcpcli -ScriptBlock {
  param($wordToComplete, $commandAst, $cursor)
  $ErrorActionPreference = 'Continue'
  $line = @{before = @(); typed = ''; after = @()}
  foreach ($element in $commandAst.CommandElements | Select-Object -Skip 1) {
    $word = $element.Extent.Text
    if ($element.GetType().Name -in 'StringConstantExpressionAst', 'ExpandableStringExpressionAst') { $word = $element.Value }
    if ($element.Extent.EndOffset -lt $cursor) { $line.before += $word }
    elseif ($element.Extent.StartOffset -lt $cursor) { $line.typed = $word }
    else { $line.after += $word }
  }
  $request = [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes((ConvertTo-Json $line -Compress)))
  $status = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
  $answers = @(mcpcli tabcomplete powershell $request 2>$null)
  $global:LASTEXITCODE = $status
  # With no answer at all, PowerShell would offer file names.
  if (-not $answers) { return '' }
  foreach ($answer in $answers) {
    $fields = foreach ($field in $answer.Split("\`t")) { [regex]::Unescape($field) }
    [Management.Automation.CompletionResult]::new($fields[0], $fields[1], 'ParameterValue', $fields[2])
  }
}
`

// A digit could start a number such as 1kb, and after a single dash a dot or a colon would end the word.
const BARE = /^(?:--[a-z]|[a-z_/\\]|\.+[/\\a-z])[\w./\\:=@+-]*$|^-[a-z]\w*$/i
// The start of a path that the user means to be expanded.
const EXPANDED_START = /^(?:~|\$\w+)[/\\]/

function quoteForPowerShell({isPartial, word}: Candidate, typed: string): string {
  const start = EXPANDED_START.exec(typed)?.[0] ?? ''
  if (BARE.test(word)) return word
  // What is typed after a closing quote would be another word, so a word that goes on is escaped instead.
  if (isPartial || start) return start + word.slice(start.length).replace(/[^\w./\\:=[\]\p{L}-]/gu, '`$&')
  return powerShellLiteral(word)
}

export const powershell: Shell = {
  script: SCRIPT,
  setUp: {file: '$PROFILE', line: 'mcpcli autocomplete powershell | Out-String | Invoke-Expression'},

  /** Each line has the text to insert, the text to list and a description. */
  async answer([request = ''], complete) {
    const json = Buffer.from(request, 'base64').toString()
    const {after, before, typed} = JSON.parse(json) as {after: string[]; before: string[]; typed: string}
    const candidates = await complete([...before, typed], {after})
    return candidates.map((candidate) =>
      [quoteForPowerShell(candidate, typed), candidate.word, oneLine(candidate.description ?? '') || candidate.word]
        .map((field) => field.replace(/[^ -~]|\\/g, unicodeEscape))
        .join('\t'),
    )
  },
}
