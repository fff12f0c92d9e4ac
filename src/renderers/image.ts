// An image's one-line description, and under it the picture where the terminal can draw one.
import type {Block, RenderContext} from '../plugin-api.js'
import {base64Of, describeBlock} from './blocks.js'

type Drawing = (picture: Buffer, columns: number) => string | undefined

/* eslint-disable no-control-regex */
const PNG = /^\x89PNG\r\n\x1a\n.{4}IHDR.{8}/s
const OTHER_PICTURES = /^(?:\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP)/s
const KITTY_CHUNK = /.{1,4096}/g
// The size of a cell is not known without asking the terminal, and few are narrower than this.
const CELL_PIXELS = 8

export default function image(block: Block, {columns, env, isTerminal}: RenderContext): string | Uint8Array {
  const line = describeBlock(block)
  // Decoded and encoded again, so that nothing but Base64 gets inside the control sequence.
  const drawn = isTerminal && drawingFor(env)?.(Buffer.from(base64Of(block) ?? '', 'base64'), columns)
  return drawn ? Buffer.from(`${line}\n${drawn}\n`) : line
}

function drawingFor({
  LC_TERMINAL,
  STY,
  TERM = '',
  TERM_PROGRAM,
  TMUX,
  ZELLIJ,
}: RenderContext['env']): Drawing | undefined {
  // A multiplexer inherits the variables of its terminal, and does not pass its pictures on.
  if (TMUX || STY || ZELLIJ || /^(?:dumb|screen|tmux)/.test(TERM)) return undefined
  if (/kitty|ghostty/.test(TERM) || TERM_PROGRAM === 'ghostty') return drawInKitty
  // LC_TERMINAL survives ssh.
  return ['iTerm.app', 'iTerm2', 'mintty', 'WezTerm'].includes(TERM_PROGRAM ?? LC_TERMINAL ?? '')
    ? drawInIterm
    : undefined
}

function drawInKitty(picture: Buffer, columns: number): string | undefined {
  if (!PNG.test(picture.toString('latin1', 0, 24))) return undefined
  // It would cut off a picture that is wider than the window.
  const fit = picture.readUInt32BE(16) > columns * CELL_PIXELS ? `c=${columns},` : ''
  const chunks = picture.toString('base64').match(KITTY_CHUNK)!
  // q=2 keeps the terminal from typing an answer into the user's shell.
  const keys = (index: number): string =>
    `${index === 0 ? `a=T,f=100,${fit}` : ''}q=2,m=${Number(index < chunks.length - 1)}`
  return chunks.map((chunk, index) => `\x1b_G${keys(index)};${chunk}\x1b\\`).join('')
}

function drawInIterm(picture: Buffer): string | undefined {
  // It would also open a PDF, and much else that a server may call an image.
  const start = picture.toString('latin1', 0, 24)
  if (!PNG.test(start) && !OTHER_PICTURES.test(start)) return undefined
  return `\x1b]1337;File=inline=1;size=${picture.length}:${picture.toString('base64')}\x07`
}
