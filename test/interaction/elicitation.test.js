import assert from 'node:assert/strict'
import {existsSync, readFileSync} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'

import {inProcess} from '../call/in-process.js'
import {said} from '../mcp/in-memory.js'
import {bothWays} from '../support/both-ways.js'
import {needs, until} from '../support/processes.js'
import {toSource} from '../support/puppet.js'
import {failed, json, ok} from '../support/sandbox.js'

const ERAS = {legacy: '2025-11-25', modern: '2026-07-28'}
const properties = {
  age: {description: 'In years', minimum: 0, type: 'integer'},
  zip: {type: 'string'},
  size: {default: 'M', enum: ['S', 'M'], type: 'string'},
  dryRun: {default: false, type: 'boolean'},
  tags: {items: {enum: ['a', 'b'], type: 'string'}, type: 'array'},
}
const FORM = {message: 'Who are you?', requestedSchema: {properties, required: ['age'], type: 'object'}}
const CONFIRM = {message: 'Delete it all?', requestedSchema: {properties: {}, type: 'object'}}
const PAGE = {elicitationId: '1', message: 'Pay here', mode: 'url', url: `http://127.0.0.1:1/pay?id=${'7'.repeat(300)}`}
const DEFAULTS = {dryRun: false, size: 'M'}

/** Its tool `t` asks the questions in turn, and gives back the answers as JSON. */
function asking(revision, ...requests) {
  const list = toSource(requests.map((params) => (params.method ? params : {method: 'elicitation/create', params})))
  const run =
    revision === ERAS.legacy
      ? `async (_, peer) => {
          const answers = []
          for (const {method, params} of ${list}) answers.push(await peer.ask(method, params))
          return JSON.stringify(answers)
        }`
      : `(_, peer, {params}) => {
          const answers = [...JSON.parse(params.requestState ?? '[]'), ...Object.values(params.inputResponses ?? {})]
          const next = ${list}[answers.length]
          const requestState = JSON.stringify(answers)
          return next ? {inputRequests: {q: next}, requestState, resultType: 'input_required'} : requestState
        }`
  return {revision, tools: [{name: 't', run: new Function(`return ${run}`)()}]}
}

/** The same server, for `box.memory`. */
function askingHere(revision, ...requests) {
  const {tools} = asking(revision, ...requests)
  const call = async (params, peer, message) => {
    const result = await tools[0].run(params.arguments, peer, message)
    return typeof result === 'string' ? said(result) : result
  }
  return {isModern: revision === ERAS.modern, on: {'tools/call': call}, tools}
}

const accepted = (content) => ({action: 'accept', content})
const shownAnswers = (terminal) => JSON.parse(/\[\{"action.*/.exec(terminal.text)[0])

function declined(run, why) {
  assert.deepEqual([run.status, JSON.parse(run.stdout)], [1, [{action: 'decline'}]])
  assert.match(run.stderr, why)
  assert.match(run.stderr, /--answer/)
}

for (const [era, revision] of Object.entries(ERAS))
  describe(`a ${era} server’s questions`, () => {
    inProcess('--answer is typed, goes to the form that has its key, and defaults fill the rest', async (box) => {
      const second = {message: 'Sure?', requestedSchema: {properties: {sure: {type: 'boolean'}}, type: 'object'}}
      const flags = ['age=30', 'zip=007', 'tags[]=b', 'sure=no'].flatMap((pair) => ['--answer', pair])
      for (const hasStreams of [false, true])
        assert.deepEqual(json(await box.call(box.memory({hasStreams, ...askingHere(revision, FORM, second)}), flags)), [
          accepted({...DEFAULTS, age: 30, tags: ['b'], zip: '007'}),
          accepted({sure: false}),
        ])
    })

    inProcess('--accept-defaults accepts and --decline declines, both with success', async (box) => {
      const server = box.memory(askingHere(revision, FORM, CONFIRM))
      const answers = json(await box.call(server, ['--accept-defaults', '--answer', 'age=7']))
      assert.deepEqual(answers, [accepted({...DEFAULTS, age: 7}), accepted({})])
      const short = await box.call(server, ['--accept-defaults'])
      assert.deepEqual([short.status, JSON.parse(short.stdout)[0]], [1, {action: 'decline'}])
      assert.match(short.stderr, /No answer for age/)
      assert.deepEqual(json(await box.call(server, ['--decline'])), [{action: 'decline'}, {action: 'decline'}])
    })

    inProcess('a form is not accepted with no answer, or one that is missing, wrong or misspelt', async (box) => {
      const server = box.memory(askingHere(revision, FORM))
      const answering = (...pairs) =>
        box.call(
          server,
          pairs.flatMap((pair) => ['--answer', pair]),
          {stdin: '30\n'},
        )
      declined(await answering(), /asks: Who are you\?\n {2}--answer age=… \(integer; required\)/)
      declined(await answering('zip=1'), /No answer for age/)
      declined(await answering('age=1', 'dryRun=nope'), /dryRun must be boolean/)
      declined(await answering('age=1', 'dry_run=true'), /Did you mean dryRun/)
    })

    inProcess('a script never opens a URL', async (box) => {
      const run = await box.call(box.memory(askingHere(revision, PAGE)), ['--accept-defaults'])
      declined(run, /Only a person/)
      assert.ok(run.stderr.includes(PAGE.url))
    })

    inProcess('--root answers roots/list, and sampling is not declared', async (box) => {
      const server = await box.puppet(asking(revision, {method: 'roots/list'}))
      box.write('my docs/a', '')
      const [{roots}] = json(await box.call(server, ['--root', 'my docs', '--root', '.']))
      assert.deepEqual(roots, [
        {name: 'my docs', uri: `file://${box.cwd}/my%20docs`},
        {name: 'work', uri: `file://${box.cwd}`},
      ])
      const sent = server.journal.map(({text}) => text).join()
      assert.match(sent, /"roots":\{\}/)
      assert.doesNotMatch(sent, /sampling/)
    })
  })

bothWays('a server’s questions', (scenario) => {
  scenario('on a terminal: names the server, asks again after a misfit, and stops the clock', async function (box) {
    needs(this, 'script')
    box.write('c.json', {mcpServers: {shop: (await box.puppet(asking(ERAS.legacy, FORM))).entry}})
    const terminal = box.terminal(['call', 't', '-c', 'c.json', '-t', '1.5', '--answer', 'zip=01'])
    await terminal.sees(/shop asks: Who are you\?/)
    await sleep(1600)
    await terminal.answers(/In years\nage \(integer; required; >= 0\): /, 'old')
    await terminal.answers(/age must be integer[^]*age .*: /, '41')
    await terminal.answers(/size .*default: M\): /, '')
    await terminal.answers(/dryRun .*: /, 'yes')
    await terminal.answers(/tags .*: /, '')
    assert.equal(await terminal.exited(), 0, terminal.text)
    assert.deepEqual(shownAnswers(terminal), [accepted({age: 41, dryRun: true, size: 'M', zip: '01'})])
    assert.doesNotMatch(terminal.text, /zip \(/)
  })

  scenario('on a terminal: Ctrl-D and an empty confirmation decline, and Ctrl-C ends the call', async function (box) {
    needs(this, 'script')
    const words = ['call', 't', '-s', (await box.puppet(asking(ERAS.modern, FORM, CONFIRM))).target]
    const terminal = box.terminal(words)
    await terminal.answers(/age .*: /, '1')
    await terminal.sees(/zip .*: /)
    terminal.type('\x04')
    await terminal.answers(/Accept\? \[y\/N\] /, '')
    assert.equal(await terminal.exited(), 0)
    assert.deepEqual(shownAnswers(terminal), [{action: 'decline'}, {action: 'decline'}])

    const interrupted = box.terminal(words)
    await interrupted.sees(/age .*: /)
    interrupted.type('\x03')
    assert.equal(await interrupted.exited(), 130)
  })

  scenario('on a terminal: the whole URL is shown, and opened only on a yes', async function (box) {
    needs(this, 'script')
    const [browser, opened] = [box.write('browser', '#!/bin/sh\necho "$1" >> opened\n', 0o755), `${box.cwd}/opened`]
    const server = await box.puppet(asking(ERAS.legacy, PAGE, PAGE, {...PAGE, url: 'file:///nothing'}))
    const terminal = box.terminal(['call', 't', '-s', server.target], {env: {BROWSER: browser}})
    await terminal.answers(/on 127.0.0.1:1, in your browser\? \[y\/N\] /, 'n')
    await terminal.answers(/\[y\/N\] /, 'y')
    assert.equal(await terminal.exited(), 1)
    assert.ok(terminal.text.includes(PAGE.url))
    assert.deepEqual(shownAnswers(terminal), [{action: 'decline'}, {action: 'accept'}, {action: 'decline'}])
    assert.equal(await until(() => existsSync(opened) && readFileSync(opened, 'utf8')), `${PAGE.url}\n`)
  })
})

describe('questions outside a call', () => {
  inProcess('resources read and prompts get answer them too', async (box) => {
    const ask = async (_, peer) => {
      const requestedSchema = {properties: {n: {type: 'integer'}}, type: 'object'}
      const text = JSON.stringify(await peer.ask('elicitation/create', {message: 'Which?', requestedSchema}))
      return {contents: [{text, uri: 'a://b'}], messages: [{content: {text, type: 'text'}, role: 'user'}]}
    }
    const on = {'prompts/get': ask, 'prompts/list': () => ({prompts: [{name: 'p'}]}), 'resources/read': ask}
    const {target} = box.memory({capabilities: {prompts: {}, resources: {}}, on})
    for (const words of [
      ['resources', 'read', 'a://b', '-s', target],
      ['prompts', 'get', 'p', '-s', target],
    ]) {
      ok(await box.run([...words, '--answer', 'n=2']), /"content":\{"n":2\}/)
      assert.equal((await box.run(words)).status, 1)
    }
  })
})

describe('a legacy server that refuses a call until a page is visited', () => {
  inProcess('the page is shown, and the call is not sent again', async (box) => {
    const elicitations = [{elicitationId: '1', message: 'Log in first', mode: 'url', url: 'http://127.0.0.1:1/in'}]
    const run = new Function(`return (_, peer) => peer.fail(-32042, 'No', ${JSON.stringify({elicitations})})`)()
    const server = box.memory({tools: [{name: 't', run}]})
    failed(await box.call(server), /asks: Log in first\n {2}http:\/\/127.0.0.1:1\/in\n[^]*visit a page/)
    assert.equal(server.calls.length, 1)
  })
})
