// How many columns of a terminal a text takes: two for 日 or an emoji, none for a combining accent.
import {truncate} from './escape.js'

// Anything but Latin letters and common punctuation, which take one column each.
const NEEDS_MEASURING = /[^ -~\xa0-\xac\xae-\u02ff\u2010-\u2027]/

export interface Ruler {
  /** The text, cut with an ellipsis where it is wider than that. */
  fit(text: string, columns: number): string
  widthOf(text: string): number
}

const NARROW: Ruler = {fit: truncate, widthOf: ({length}) => length}

/** Loads Unicode's tables only if one of the texts needs them. */
export async function rulerFor(texts: string[]): Promise<Ruler> {
  if (!texts.some((text) => NEEDS_MEASURING.test(text))) return NARROW
  const {default: stringWidth} = await import('string-width')
  const segmenter = new Intl.Segmenter()
  const widthOf = (text: string): number => (NEEDS_MEASURING.test(text) ? stringWidth(text) : text.length)

  const fit = (text: string, columns: number): string => {
    if (!NEEDS_MEASURING.test(text)) return truncate(text, columns)
    let [width, end] = [0, 0]
    for (const {index, segment} of segmenter.segment(text)) {
      width += widthOf(segment)
      if (width > columns) return `${text.slice(0, end)}…`
      if (width < columns) end = index + segment.length
    }
    return text
  }
  return {fit, widthOf}
}
