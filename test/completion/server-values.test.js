import assert from 'node:assert/strict'

import {complete} from '../../src/completion/complete.js'
import {completeInEditor} from '../../src/completion/index.js'
import {memoryContext} from '../lists/memory.js'

const PROMPTS = [{arguments: [{name: 'land'}, {name: 'city'}], name: 'trip'}]

function server(values) {
  const asked = []
  const askServer = async (params) => asked.push(params) && {completion: {values}}
  return {askServer, asked}
}

describe('a server’s own completions', () => {
  it('are asked for a prompt’s argument, with the other values as context', async () => {
    const {askServer, asked} = server(['Oslo', 'Os\nlo', 7, 'Bergen'])
    const words = ['prompts', 'get', 'trip', 'note@=a.txt', 'city=O']
    const found = await complete(memoryContext(), words, async () => PROMPTS, {after: ['land=no'], askServer})
    assert.deepEqual(found, [{word: 'city=Oslo'}])
    const ref = {name: 'trip', type: 'ref/prompt'}
    assert.deepEqual(asked, [{argument: {name: 'city', value: 'O'}, context: {arguments: {land: 'no'}}, ref}])
  })

  it('are asked for a template’s variable, whose names come from the template', async () => {
    const {askServer, asked} = server(['3'])
    const uri = 'notes://{id}{/path*}{?q,size:3}'
    const offered = async (typed) =>
      (await complete(memoryContext(), ['resources', 'read', uri, typed], undefined, {askServer})).map(({word}) => word)
    assert.deepEqual([await offered(''), await offered('id=')], [['id=', 'path=', 'q=', 'size='], ['id=3']])
    assert.deepEqual(asked, [{argument: {name: 'id', value: ''}, ref: {type: 'ref/resource', uri}}])
  })

  it('come quoted in mcpcli shell, and one that fails offers nothing', async () => {
    const editor = {asCommand: (words) => words, firstWords: [], list: async () => PROMPTS}
    const press = (askServer) => completeInEditor(memoryContext(), 'prompts get trip city=', {...editor, askServer})
    assert.deepEqual(await press(server(['New York']).askServer), [['city=New\\ York '], 'city='])
    assert.deepEqual(await press(() => Promise.reject(new Error('no'))), [[], 'city='])
  })
})
