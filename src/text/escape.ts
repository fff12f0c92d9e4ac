// Keeps a server's text from driving the terminal. Colour is the one control sequence that gets through.
/* eslint-disable no-control-regex */
import {unicodeEscape} from '../json/narrow.js'

const CONTROLS = /\x1b\[([\d;]*)m|\r\n|[\x00-\x08\x0b-\x1f\x7f-\x9f]/g
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g
// Bold, dim, italic, underline, their resets and the colours. Not conceal or blink.
const COLOUR = /^(?:(?:[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|0?[0-4]|2[2-4]|[34][0-79]|9[0-7]|10[0-7]|)(?:;|$))*$/
const NOT_PLAIN = /[^ -~]|^ | $| {2}/
const RESET = '\x1b[0m'

// A control character is spelt as in JSON, so JSON stays valid on a terminal.
export function escapeControls(text: string, keepColour: boolean): string {
  let isColoured = false
  const escaped = text.replace(CONTROLS, (match, parameters?: string) => {
    if (parameters === undefined) return match === '\r\n' ? '\n' : unicodeEscape(match)
    if (!keepColour || parameters.length > 64 || !COLOUR.test(parameters)) return ''
    isColoured = match !== RESET
    return match
  })
  return isColoured ? escaped + RESET : escaped
}

/** Text for one cell or line of ours, wherever it goes: it cannot add a line, a colour or reorder its neighbours. */
export function oneLine(text: string): string {
  if (!NOT_PLAIN.test(text)) return text
  return escapeControls(text.replace(/\s+/g, ' ').trim(), false).replace(REORDERING, unicodeEscape)
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, Math.max(0, length - 1)).toWellFormed()}…`
}
