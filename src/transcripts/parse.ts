// Reads a transcript into its commands, each with what is expected of it.
import {isCommand, isCommentOrBlank, isFailure} from './pattern.js'
import {type Block, LINE_END, type SourceLine} from './source.js'

export interface Step extends Omit<Block, 'lines'> {
  /** Without its `$`. */
  command: SourceLine
  /** The `! TEXT` lines. */
  failures: SourceLine[]
  output: SourceLine[]
}

export interface Transcript {
  steps: Step[]
  /** The first line that is no comment and follows no command. */
  stray?: SourceLine
}

export async function parseTranscript(text: string, path: string): Promise<Transcript> {
  const blocks = /\.(?:markdown|mdx?)$/i.test(path)
    ? (await import('./markdown.js')).fencedBlocks(text)
    : [{indent: '', lines: text.split(LINE_END).map((line, index) => ({number: index + 1, text: line}))}]

  const transcript: Transcript = {steps: []}
  for (const {lines, ...block} of blocks) {
    let step: Step | undefined
    for (const line of lines) {
      if (isCommand(line.text)) {
        step = {...block, command: {...line, text: line.text.slice(2)}, failures: [], output: []}
        transcript.steps.push(step)
      } else if (step) step[isFailure(line.text) ? 'failures' : 'output'].push(line)
      else if (!isCommentOrBlank(line.text)) transcript.stray ??= line
    }
  }
  for (const {output} of transcript.steps) output.length = output.findLastIndex(({text}) => !isCommentOrBlank(text)) + 1
  return transcript
}
