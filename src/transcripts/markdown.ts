// Finds the blocks of a Markdown file that are fenced as `mcpcli`.
import MarkdownIt from 'markdown-it'

import {type Block, LINE_END} from './source.js'

export function fencedBlocks(text: string): Block[] {
  const lines = text.split(LINE_END)
  return new MarkdownIt('commonmark', {maxNesting: 100} as object)
    .disable('inline')
    .parse(text, {})
    .filter(({info, type}) => type === 'fence' && /^\s*mcpcli(?:\s|$)/i.test(info))
    .map(({content, map, markup}) => {
      const [start] = map!
      const beforeFence = lines[start]!.split(markup, 1)[0]!
      return {
        fence: markup,
        // A list's marker stands only on its first line.
        indent: beforeFence.replace(/[^\s>]/g, ' ').replace(/>(?!\s)/g, '> '),
        lines: content.split('\n').map((line, index) => ({number: start + index + 2, text: line})),
      }
    })
}
