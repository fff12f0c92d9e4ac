import assert from 'node:assert/strict'
import {createHash} from 'node:crypto'
import {existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync} from 'node:fs'
import {join, resolve, sep} from 'node:path'

import fc from 'fast-check'

import {readSkill} from '../../src/skills/entry.js'
import {saveSkill} from '../../src/skills/save.js'
import {verifyFile} from '../../src/skills/verify.js'
import {needs} from '../support/processes.js'
import {property} from '../support/properties.js'
import {failed, json, ok, scenario} from '../support/sandbox.js'

const ROOT = 'skill://acme/refunds/'
const URI = `${ROOT}SKILL.md`
const MARKDOWN =
  '---\nname: refunds\ndescription: >-\n  Pays\n  back\nlicense:\nmetadata: {v: "1"}\n---\n# Refunds\n---\n'
const FRONT_MATTER = {description: 'Pays back', license: null, metadata: {v: '1'}, name: 'refunds'}
const LOGO = Buffer.from([0xff, 0, 1])

const listing = (uri, content) => ({
  digest: `sha256:${createHash('sha256').update(content).digest('hex')}`,
  size: Buffer.byteLength(content),
  uri,
})
const entryWith = (others = [], markdown = MARKDOWN) => ({
  frontmatter: FRONT_MATTER,
  resources: [...others, listing(URI, markdown)],
  uri: URI,
})

describe('a skill’s entry', () => {
  it('is refused with a file outside the skill', () => {
    const paths = ['../x', 'a/../../x', '%2e%2e/x', 'a%2F..%2F..%2Fx', '..%5Cx', '/etc/x', 'a//b', 'a/', 'a%00', 'a?b']
    for (const uri of [...paths.map((path) => ROOT + path), 'skill://acme/refunds-2/x', 'file:///x', undefined])
      assert.throws(() => readSkill(entryWith([listing(uri, '')])), {message: /is not a file inside it/}, uri)
  })

  property(
    'yields only paths below its folder',
    fc.array(fc.constantFrom('.', '..', '/', '\\', '%2e', '%2f', '%25', '%', 'a', '~'), {maxLength: 8}),
    (pieces) => {
      let files
      try {
        files = readSkill(entryWith([listing(ROOT + pieces.join(''), '')])).files
      } catch (error) {
        return assert.equal(error.code, 'PROTOCOL')
      }
      for (const {path} of files) assert.equal(resolve('/folder', ...path), [resolve('/folder'), ...path].join(sep))
    },
  )

  it('is refused when it is incomplete, ambiguous or past a limit', () => {
    const file = listing(`${ROOT}a`, '')
    for (const [entry, message] of [
      [{...entryWith(), resources: undefined}, /lists no files/],
      [{...entryWith(), resources: [file]}, /do not include SKILL.md/],
      [entryWith([{...file, digest: 'md5:00'}]), /no valid size and SHA-256/],
      [entryWith([{...file, size: -1}]), /no valid size and SHA-256/],
      [entryWith([file, listing(`${ROOT}%61`, '')]), /a file twice/],
      [entryWith([{...file, size: 2 ** 24}]), /limit of 16 MiB/],
      [entryWith(Array(512).fill(file)), /limit of 512 files/],
    ])
      assert.throws(() => readSkill(entry), {message})
  })
})

describe('verifying a skill’s file', () => {
  function verify(text, listed = text) {
    const skill = readSkill(entryWith([], listed))
    return verifyFile(skill, skill.files[0], {contents: [{blob: 'AAAA', text, uri: URI}]})
  }

  it('takes front matter as editors save it, and gives only what it checked', () => {
    for (const text of [MARKDOWN, `\uFEFF${MARKDOWN.replaceAll('\n', '\r\n')}`])
      assert.deepEqual(verify(text).content, {mimeType: undefined, text, uri: URI})
  })

  it('refuses another size, digest or front matter', () => {
    assert.throws(() => verify(`${MARKDOWN}é`, MARKDOWN), {message: /size of SKILL.md/})
    assert.throws(() => verify(MARKDOWN.replace('# R', '# D'), MARKDOWN), {message: /SHA-256/})
    assert.throws(() => verify(MARKDOWN.replace('"1"', '1')), {message: /differs from its entry in metadata/})
    assert.throws(() => verify(MARKDOWN.replace('name', 'allowed-tools: Bash\nname')), {message: /in allowed-tools/})
    assert.throws(() => verify(MARKDOWN.replace('name', 'name: other\nname')), {message: /not valid YAML/})
    assert.throws(() => verify('# Refunds'), {message: /differs from its entry/})
  })
})

describe('saving a skill', () => {
  const files = (...paths) => paths.map((path) => ({bytes: Buffer.from(path), path: path.split('/')}))

  scenario('can be repeated, and replaces no file that differs', (box) => {
    for (let run = 0; run < 2; run++) saveSkill(box.cwd, files('SKILL.md', 'a/b'))
    box.write('SKILL.md', 'edited')
    assert.throws(() => saveSkill(box.cwd, files('SKILL.md', 'a/b', 'a/c', 'd/e')), {
      message: /SKILL.md: something else/,
    })
    assert.deepEqual(readdirSync(box.cwd, {recursive: true}).sort(), ['SKILL.md', 'a', join('a', 'b')])
    assert.equal(readFileSync(join(box.cwd, 'SKILL.md'), 'utf8'), 'edited')
  })

  scenario('follows no link, and stays out of Git’s folder', (box) => {
    const outside = join(box.root, 'outside')
    mkdirSync(outside)
    symlinkSync(outside, join(box.cwd, 'folder'))
    symlinkSync(join(outside, 'new'), join(box.cwd, 'file'))
    for (const path of ['folder/a', 'file', '.Git/config'])
      assert.throws(() => saveSkill(box.cwd, files('SKILL.md', path)), {code: 'WRITE_FAILED'})
    assert.deepEqual([readdirSync(outside), readdirSync(box.cwd).sort()], [[], ['file', 'folder']])
  })
})

describe('the skills commands', () => {
  const logoUri = `${ROOT}assets/our%20logo.png`
  const entry = entryWith([listing(logoUri, LOGO)])
  const daily = {frontmatter: FRONT_MATTER, resources: 'dynamic', uri: 'skill://daily/refunds/SKILL.md'}

  /** A puppet's functions are copied as text, so what they serve is written into them. */
  function serve(box, {listed, logo = LOGO, revision}) {
    const served = {
      contents: {[daily.uri]: {text: MARKDOWN}, [logoUri]: {blob: logo.toString('base64')}, [URI]: {text: MARKDOWN}},
      entries: [entry, daily],
      listed,
    }
    const read = `(${JSON.stringify(served)})`
    const on = {
      'resources/read': new Function('{uri}', `return {contents: [{uri, ...${read}.contents[uri]}]}`),
      'skills/get': new Function(
        '{uri}, peer',
        `const skill = ${read}.entries.find((each) => each.uri === uri); return skill ? {skill} : peer.fail(-32602, 'No')`,
      ),
      'skills/list': new Function(`return {skills: ${read}.listed}`),
    }
    return box.puppet({capabilities: {extensions: {'io.modelcontextprotocol/skills': {}}, resources: {}}, on, revision})
  }
  const skills = (box, {target}, ...words) => box.run(['skills', ...words, '-s', target])
  const reads = (server) => server.received('resources/read').map(({params}) => params.uri)

  scenario('the list has a header on a terminal', async function (box) {
    needs(this, 'script')
    const {target} = await serve(box, {listed: [entry], revision: '2026-07-28'})
    const terminal = box.terminal(['skills', 'list', '-s', target])
    await terminal.sees(/URI +DESCRIPTION\n/)
    assert.equal(await terminal.exited(), 0)
  })

  scenario('list, print and save, and read no file before it is asked for', async (box) => {
    const server = await serve(box, {listed: [entry], revision: '2026-07-28'})
    ok(await skills(box, server, 'list'), `${URI}  Pays back\n`)
    ok(await skills(box, server, 'get', URI), MARKDOWN)
    assert.deepEqual(reads(server), [URI])
    assert.deepEqual(ok(await skills(box, server, 'get', logoUri)).bytes, LOGO)
    ok(await skills(box, server, 'get', 'refunds', '--save', 'out'), 'out/SKILL.md\nout/assets/our logo.png\n')
    assert.deepEqual(readFileSync(join(box.cwd, 'out/assets/our logo.png')), LOGO)
    failed(await skills(box, server, 'get', `${ROOT}unlisted.md`), /no skill lists it[^]*mcpcli skills list -s/)
    assert.ok(!reads(server).includes(`${ROOT}unlisted.md`))
  })

  scenario('save nothing that is not verified, and guess at no name', async (box) => {
    const server = await serve(box, {listed: [entry, daily], logo: Buffer.from('abc')})
    failed(await skills(box, server, 'get', URI, '--save', 'out'), /our logo.png does not have the SHA-256/)
    failed(await skills(box, server, 'get', daily.uri, '--save', 'out'), /generates it/)
    assert.ok(!existsSync(join(box.cwd, 'out')))
    failed(await skills(box, server, 'get', 'refunds'), /Several skills are named refunds/)
    assert.equal(json(await skills(box, server, 'get', daily.uri, '--json')).contents[0].text, MARKDOWN)
  })

  scenario('ask nothing of a server without the extension', async (box) => {
    const server = await box.puppet({})
    assert.deepEqual(json(await skills(box, server, 'list', '--json')), [])
    failed(await skills(box, server, 'get', URI), /does not offer the skills extension/)
    assert.deepEqual([...server.received('skills/list'), ...server.received('skills/get')], [])
  })
})
