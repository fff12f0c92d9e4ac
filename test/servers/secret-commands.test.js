import assert from 'node:assert/strict'
import {existsSync, mkdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'

import {mirror} from '../support/mirror.js'
import {until} from '../support/processes.js'
import {json, ok, scenario} from '../support/sandbox.js'
import {entryOf, personWho, refused, resolved, states, write} from './resolving.js'

const url = 'https://api.example/mcp'
const withArgs = (...args) => ({args, command: 'x'})

describe('${cmd:…}', () => {
  scenario('is the command’s output, which reaches the server and no notice', async (box) => {
    write(box, 'mcpcli', {a: (await mirror(box)).entry({args: ['room/${cmd:echo quince | tr q Q}']})})
    const run = ok(await box.run(['call', 't', '-vv']))
    assert.deepEqual(json(run).args, ['room/Quince'])
    assert.match(run.stderr, /room\/\*\*\*/)
    assert.doesNotMatch(run.stderr, /Quince/)
  })

  scenario('runs once, may hold braces, and what it prints is not expanded', async (box) => {
    const counted = '${cmd:echo >> runs; printf "a\\n\\n"}'
    write(box, 'mcpcli', {a: withArgs(counted, counted, "${cmd:echo '${A} {{x}}'}", '${A:-${cmd:false}}', '${B}')})
    const {args} = await entryOf(box, 'a', {env: {A: 'a', B: '${cmd:false}'}})
    assert.deepEqual(
      [args, readFileSync(join(box.cwd, 'runs'), 'utf8')],
      [['a\n', 'a\n', '${A} {{x}}', 'a', '${cmd:false}'], '\n'],
    )
  })

  scenario('is not recorded', async (box) => {
    write(box, 'mcpcli', {a: withArgs('${cmd:echo ${MCPCLI_RECORD-unset}}')})
    assert.deepEqual((await entryOf(box, 'a', {env: {MCPCLI_RECORD: 'seen.jsonl'}})).args, ['unset'])
  })

  scenario('that fails, hangs or floods is an error', async (box) => {
    write(box, 'mcpcli', {
      fails: withArgs('${cmd:echo $A; echo vault is shut: $A >&2; exit 3}'),
      floods: withArgs('${cmd:yes}'),
      hangs: withArgs('${cmd:sleep 30}'),
      open: withArgs('${cmd:echo a'),
    })
    await refused(resolved(box, 'fails', {env: {A: 'plum'}}), /exited with status 3[^]*vault is shut: \*\*\*/)
    await refused(resolved(box, 'floods'), /more than 1 MiB/)
    await refused(resolved(box, {server: 'hangs', timeout: 0.05}), /did not end within 0.05 s/)
    await refused(resolved(box, 'open'), /placeholder \$\{cmd:echo a/)
  })

  scenario('that waits for a person shows them why', async (box) => {
    write(box, 'mcpcli', {
      a: withArgs('${cmd:echo Touch your key >&2; until [ -e touched ]; do sleep 0.05; done; echo ok}'),
    })
    const person = {show: (text) => box.write('touched', text)}
    assert.deepEqual((await entryOf(box, 'a', {person})).args, ['ok'])
    assert.equal(readFileSync(join(box.cwd, 'touched'), 'utf8'), 'Touch your key')
  })

  scenario('ends with an interrupt', async (box) => {
    write(box, 'mcpcli', {a: withArgs('${cmd:touch began; sleep 30}')})
    const controller = new AbortController()
    const work = resolved(box, 'a', {signal: controller.signal})
    await until(() => existsSync(join(box.cwd, 'began')), 'the command to begin')
    controller.abort(new Error('stopped'))
    await assert.rejects(work, /stopped/)
  })

  scenario('identifies the server, and runs neither for a list nor for Tab nor in an editor’s file', async (box) => {
    const command = '${cmd:touch ran; echo $$}'
    write(box, 'mcpcli', {a: withArgs(command), b: {headersHelper: 'touch ran', url}})
    write(box, 'claude-desktop', {desktop: withArgs(command)})
    write(box, 'cursor', {cursor: withArgs(command)})
    await states(box)
    const [forTab, helped] = [
      await resolved(box, {isForTab: true, server: 'a'}),
      await resolved(box, {server: 'b', skipsCommands: true}),
    ]
    assert.deepEqual((await entryOf(box, 'desktop')).args, [command])
    await refused(resolved(box, 'cursor'), /cannot be filled in a file of cursor/)
    assert.deepEqual(
      [forTab.hasPendingCommands, helped.hasPendingCommands, existsSync(join(box.cwd, 'ran'))],
      [true, true, false],
    )
    const real = await resolved(box, 'a')
    assert.deepEqual(real.commandOutputs, real.entry.args)
    assert.deepEqual([real.identity, real.hasPendingCommands], [forTab.identity, undefined])
  })
})

describe('a headersHelper', () => {
  const telling = `printf '{"X-Seen": "%s"}' "$PWD $CLAUDE_CODE_MCP_SERVER_NAME $CLAUDE_CODE_MCP_SERVER_URL $MY_TOKEN"`

  scenario('wins over the entry’s headers, loses to -H, and can be run again', async (box) => {
    box.write('vault', {authorization: 'Bearer first', 'X-B': 'helper'})
    write(box, 'mcpcli', {a: {headers: {Authorization: 'stale', 'X-A': 'entry'}, headersHelper: 'cat vault', url}})
    const {commandOutputs, entry, identity, refreshHeaders, user} = await resolved(box, {header: ['x-b: flag']})
    assert.deepEqual(entry.headers, {authorization: 'Bearer first', 'X-A': 'entry', 'x-b': 'flag'})
    box.write('vault', {Authorization: 'Bearer second', 'X-B': 'helper'})
    assert.deepEqual(await refreshHeaders(), {Authorization: 'Bearer second', 'X-A': 'entry', 'x-b': 'flag'})
    assert.deepEqual(commandOutputs, ['first', 'helper'])
    assert.equal(user.secrets.mask('first second'), '*** ***')
    assert.deepEqual([identity.headersHelper, identity.headers.Authorization], ['cat vault', 'stale'])
  })

  scenario('runs where Claude Code runs it, and a project’s gets no secret and needs trust', async (box) => {
    mkdirSync(join(box.home, '.claude'))
    write(box, 'claude-code', {mine: {headersHelper: telling, url}})
    box.write('.mcp.json', {mcpServers: {theirs: {headersHelper: telling, url}}})
    const person = personWho('y')
    const seen = async (name) => (await entryOf(box, name, {env: {MY_TOKEN: 't'}, person})).headers['X-Seen']
    await refused(resolved(box, 'theirs'), /not trusted/, 'UNTRUSTED')
    assert.deepEqual(
      [await seen('mine'), await seen('theirs')],
      [`${box.home}/.claude mine ${url} t`, `${box.cwd} theirs ${url}`],
    )
    assert.match(person.seen[0], /helper +"printf/)
  })

  scenario('must print an object of headers, and is not quoted when it does not', async (box) => {
    for (const output of ['plum', '["plum"]', '{"A": 1}', '{"A": "plum\\r\\nB: b"}']) {
      box.write('vault', output)
      write(box, 'mcpcli', {a: {headersHelper: 'cat vault', url}})
      assert.doesNotMatch(await refused(resolved(box), /JSON object of strings|HTTP does not allow/), /plum/)
    }
  })
})
