// Runs the examples in the manual, the help and the skill that use the demo server.
import assert from 'node:assert/strict'
import {existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync} from 'node:fs'
import {dirname, join} from 'node:path'

import MarkdownIt from 'markdown-it'

import {needs} from '../support/processes.js'
import {ok, ROOT, scenario} from '../support/sandbox.js'

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
]

const read = (path) => readFileSync(join(ROOT, path), 'utf8')
const blocks = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\`$`, 'gm'))].map(([, body]) => body)
const usesDemo = (line) => /\bmcpcli .*(?:-s|--server) demo\b/.test(line) && !line.includes('<Tab>')

const tokensOf = (page) => new MarkdownIt().parse(read(page), {})
const linksOf = (page) =>
  tokensOf(page)
    .flatMap(({children}) => children ?? [])
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((target) => target !== null && !/^https?:/.test(target))

/** The anchors that GitHub makes of a page's headings. */
const anchorsOf = (page) =>
  tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({content}) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )

/** Runs a line in bash, with mcpcli on the PATH. */
function bashIn(test, box, lines) {
  needs(test, 'bash', ...(lines.some((line) => /\bjq\b/.test(line)) ? ['jq'] : []))
  mkdirSync(join(box.root, 'bin'))
  symlinkSync(box.executable, join(box.root, 'bin', 'mcpcli'))
  return async (line) => {
    const run = await box.launch('bash', ['-c', line], {env: {PATH: `${join(box.root, 'bin')}:${box.env.PATH}`}}).done
    assert.equal(run.status, 0, `${line}\n${run.stderr}`)
    return run
  }
}

function runsEach(title, lines, prepare) {
  scenario(title, async function (box) {
    this.timeout(180_000)
    const bash = bashIn(this, box, lines)
    if (prepare) await bash(prepare)
    assert.ok(lines.length > 0)
    // jq exits 0 on the empty output of a failed call.
    for (const line of lines) assert.doesNotMatch((await bash(line)).stderr, /^Error:/m, line)
  })
}

describe('the manual', () => {
  for (const page of PAGES.filter((page) => page !== 'docs/SKILL.md')) {
    const lines = blocks(read(page), 'sh').join('').split('\n').filter(usesDemo)
    if (lines.length > 0) runsEach(`${page}: its commands work`, lines)

    const steps = blocks(read(page), 'console')
      .filter(usesDemo)
      .flatMap((block) => block.split(/^\$ /m).slice(1))
      .map((step) => step.split(/\n([^]*)/))
    if (steps.length > 0)
      scenario(`${page}: its sessions are what mcpcli prints`, async function (box) {
        const bash = bashIn(
          this,
          box,
          steps.map(([line]) => line),
        )
        for (const [line, output] of steps)
          assert.equal((await bash(`{ ${line}\n} 2>&1`)).stdout.trimEnd(), output.trimEnd(), line)
      })
  }

  const examples = Object.values(JSON.parse(read('oclif.manifest.json')).commands).flatMap(
    ({examples = []}) => examples,
  )
  runsEach(
    'the examples in the help work',
    examples.filter((line) => usesDemo(line) && !line.includes('cities.jsonl')),
    'mcpcli info --snapshot -s demo > snapshot.json',
  )

  scenario('the top help shows examples that work', async function (box) {
    const lines = ok(await box.run(['--help'])).stdout.match(/mcpcli .*demo.*/g)
    const bash = bashIn(this, box, lines)
    for (const line of lines) await bash(line)
  })

  scenario('skill prints a page whose every example works', async function (box) {
    const {stdout} = ok(await box.run(['skill']), /^---\nname: mcpcli\ndescription: .+\n---\n/)
    const lines = blocks(stdout, 'sh').join('').trimEnd().split('\n')
    const bash = bashIn(this, box, lines)
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {mine: {args: ['demo'], command: box.executable}}})
    assert.ok(lines.length > 10)
    for (const line of lines) await bash(line)
  })

  it('links only to files and headings that exist', () => {
    const links = [...PAGES, 'CHANGELOG.md'].flatMap((page) => linksOf(page).map((target) => ({page, target})))
    assert.ok(links.some(({target}) => target.includes('#')))
    const broken = links.filter(({page, target}) => {
      const [file, anchor] = target.split('#')
      const path = file ? join(dirname(page), file) : page
      return !existsSync(join(ROOT, path)) || (anchor !== undefined && !anchorsOf(path).includes(anchor))
    })
    assert.deepEqual(broken, [])
  })
})
