import assert from 'node:assert/strict'

import {inBackground} from '../../src/completion/background.js'
import {complete} from '../../src/completion/complete.js'
import {memoryContext} from '../lists/memory.js'
import {isRunning, needs, until} from '../support/processes.js'
import {scenario} from '../support/sandbox.js'

const suggesting = {
  capabilities: {completions: {}, prompts: {}, resources: {}},
  on: {
    'completion/complete': ({argument, context, ref}) => ({
      completion: {values: [`${argument.value}-of-${context?.arguments.land ?? ref.type.slice(4)}`]},
    }),
    'prompts/get': ({arguments: {city}}) => ({messages: [{content: {text: `To ${city}`, type: 'text'}, role: 'user'}]}),
    'prompts/list': () => ({prompts: [{arguments: [{name: 'land'}, {name: 'city'}], name: 'trip'}]}),
  },
}

describe('a live server’s completions', () => {
  async function press(box, words, patienceMs) {
    const context = memoryContext(box)
    const {askServer, source} = inBackground(context, performance.now() + patienceMs)
    return (await complete(context, words, source, {askServer})).map(({word}) => word)
  }

  scenario('in a system shell, which leaves no server running', async (box) => {
    const server = await box.puppet(suggesting)
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {mine: {...server.entry, keepAlive: 60}}})
    assert.deepEqual(await press(box, ['prompts', 'get', 'trip', 'land=7', 'city=1'], 20_000), ['city=1-of-7'])
    assert.deepEqual(await press(box, ['resources', 'read', 'a://{id}', 'id=n'], 20_000), ['id=n-of-resource'])
    await until(() => !server.pids.some(isRunning))
  })

  scenario('are not waited for long, and a slow server is not started by every Tab', async (box) => {
    const start = async ({sleep}) => {
      while (!(await import('node:fs')).existsSync('go')) await sleep(20)
    }
    const server = await box.puppet({...suggesting, start})
    box.write('~/.config/mcp-cli/config.json', {mcpServers: {mine: server.entry}})
    for (const patienceMs of [300, 20_000])
      assert.deepEqual(await press(box, ['prompts', 'get', 'trip', 'city='], patienceMs), [])
    box.write('go', '')
    await until(() => server.pids.length > 0 && !server.pids.some(isRunning))
    assert.equal(server.pids.length, 1)
  })

  scenario('in mcpcli shell', async function (box) {
    needs(this, 'script')
    const terminal = box.terminal(['shell', '-s', (await box.puppet(suggesting)).target])
    await terminal.sees(/> $/)
    terminal.type('prompts get trip land=no city=O')
    await terminal.sees(/city=O/)
    terminal.type('\t')
    await terminal.answers(/-of-no/, '')
    await terminal.sees(/To O-of-no/)
  })
})
