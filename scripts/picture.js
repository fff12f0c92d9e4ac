// Draws docs/session.svg from a real session in a pseudo-terminal. Needs util-linux's `script`.
import {spawnSync} from 'node:child_process'
import {mkdtempSync, rmSync, symlinkSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join, resolve} from 'node:path'
import {stripVTControlCharacters} from 'node:util'

const COMMANDS = [
  'mcpcli list -s demo',
  'mcpcli call add_numbers -s demo a=10 b=5',
  'mcpcli call get_mock_weather -s demo location=London --structured | jq .temperature',
  'mcpcli call get_mock_weather -s demo loction=London',
]
const STYLES = {
  1: 'font-weight="bold"',
  2: 'fill="#8b949e"',
  31: 'fill="#ff7b72"',
  32: 'fill="#7ee787"',
  33: 'fill="#e3b341"',
  36: 'fill="#79c0ff"',
}
const [COLUMNS, CELL, LINE, MARGIN] = [92, 8.45, 20, 18]

function record() {
  const home = mkdtempSync(join(tmpdir(), 'picture-'))
  symlinkSync(resolve('bin/run.js'), join(home, 'mcpcli'))
  const env = {HOME: home, PATH: `${home}:${process.env.PATH}`, TERM: 'xterm'}
  const run = (command) =>
    spawnSync('script', ['-qc', `stty columns ${COLUMNS}; ${command}`, '/dev/null'], {cwd: home, encoding: 'utf8', env})
      .stdout
  const text = COMMANDS.map((command) => `\x1b[32m$\x1b[0m ${command}\n${run(command)}`).join('\n')
  rmSync(home, {recursive: true})
  return text.trimEnd().split(/\r?\n/).flatMap(wrap)
}

/** Breaks a line that is wider than the picture at a space, and carries its style over. */
function wrap(line) {
  if (stripVTControlCharacters(line).length <= COLUMNS) return [line]
  const at = line.lastIndexOf(' ', COLUMNS)
  if (at <= 0) throw new Error(`This line does not fit the picture: ${line}`)
  const head = line.slice(0, at)
  const style = head.includes('\x1b[') ? head.slice(head.lastIndexOf('\x1b[')).replace(/m.*/, 'm') : ''
  return [head, ...wrap(style + line.slice(at + 1))]
}

function draw(line, index) {
  const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
  const [plain, ...styled] = line.split('\x1b[')
  const spans = styled.map(
    (part) => `<tspan ${STYLES[Number.parseInt(part)] ?? ''}>${escape(part.slice(part.indexOf('m') + 1))}</tspan>`,
  )
  return `<text x="${MARGIN}" y="${MARGIN + (index + 0.7) * LINE}" xml:space="preserve">${escape(plain)}${spans.join('')}</text>`
}

const lines = record()
const size = `width="${Math.ceil(COLUMNS * CELL + 2 * MARGIN)}" height="${lines.length * LINE + 2 * MARGIN}"`
const font = 'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14" fill="#e6edf3"'
const parts = [
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font}>`,
  `<rect ${size} rx="8" fill="#0d1117"/>`,
  ...lines.map(draw),
  '</svg>\n',
]
writeFileSync('docs/session.svg', parts.join('\n'))
