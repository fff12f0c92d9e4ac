import {needs} from '../support/processes.js'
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
