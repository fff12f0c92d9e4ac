import assert from 'node:assert/strict'

import fc from 'fast-check'

import {briefTool} from '../../src/lists/digest.js'
import {bestTools} from '../../src/search/results.js'
import {anyText, property} from '../support/properties.js'

const SERVERS = {
  disk: [
    {description: 'Returns the contents of a file.', name: 'read_file'},
    {description: 'Removes a file for good.', name: 'delete_file'},
    {description: 'Makes a directory.', name: 'mkdir'},
    {description: `Counts things. ${'It can count a great many things. '.repeat(9)}Even a screenshot.`, name: 'count'},
  ],
  github: [
    {description: 'Opens one.', name: 'createPullRequest'},
    {description: 'Shows the repositories of a user.', name: 'list-owned'},
    {inputSchema: {allOf: [{properties: {ref: {description: 'A tag or a branch.'}}}]}, name: 'checkout'},
  ],
  misc: [
    {description: 'Sends a message.', name: 'notify'},
    {name: 'takeScreenshot'},
    {name: 'getHTTPStatus'},
    {description: '查询城市的天气预报', name: 'tianqi'},
    {annotations: {title: 'Réserver un café'}, name: 'book'},
    {name: 'airqualitycheck'},
    {_meta: {ui: {visibility: ['app']}}, name: 'message'},
  ],
}
const TOOLS = Object.entries(SERVERS).flatMap(([server, tools]) =>
  tools.map((tool) => ({server, tool: briefTool(tool, (text) => text)})),
)
const found = (query) => bestTools(query, TOOLS).map(({tool}) => tool.name)

describe('ranking tools', () => {
  for (const [what, query, name] of [
    ['a sentence', 'Could you tell me what the contents of this file are?', 'read_file'],
    ['a form of the word', 'deleting files', 'delete_file'],
    ['a word of a camel-case name', 'http', 'getHTTPStatus'],
    ['the server', 'GitHub user', 'list-owned'],
    ['an argument', 'branches', 'checkout'],
    ['a title, without its accents', 'cafe', 'book'],
    ['a prefix', 'repo', 'list-owned'],
    ['a short prefix', 'dir', 'mkdir'],
    ['a typo', 'screnshot', 'takeScreenshot'],
    ['two letters swapped', 'raed', 'read_file'],
    ['an abbreviation', 'msg', 'notify'],
    ['initials', 'PR', 'createPullRequest'],
    ['a synonym', 'folder', 'mkdir'],
    ['a part of a run-together name', 'quality', 'airqualitycheck'],
    ['text without spaces', '北京天气怎么样', 'tianqi'],
  ])
    it(`finds a tool by ${what}`, () => assert.equal(found(query)[0], name))

  it('counts a name for more than a long description, and a rare word for more than a common one', () => {
    assert.deepEqual(found('screenshot'), ['takeScreenshot', 'count'])
    const tools = ['common', 'common', 'rare'].map((description, name) => ({server: 's', tool: {description, name}}))
    assert.equal(bestTools('common rare', tools)[0].tool.name, 2)
  })

  it('puts the tool of that very name first, and one for an app’s window last', () => {
    const tools = ['get_issue_get_issue', 'get_issue', '?'].map((name) => ({server: 's', tool: {name}}))
    for (const name of ['get_issue', '?']) assert.equal(bestTools(name, tools)[0].tool.name, name)
    assert.deepEqual(found('message'), ['notify', 'message'])
  })

  it('finds nothing for words that no tool has', () => {
    for (const query of ['the zebra', '(*', '']) assert.deepEqual(found(query), [])
  })

  property('finds a tool by its own name, whatever the text', anyText, fc.array(anyText), (name, others) => {
    const tools = [name.trim(), ...others].map((text) => ({server: text, tool: {description: text, name: text}}))
    assert.equal(bestTools(name, tools)[0].tool.name, name.trim())
  })
})
