import assert from 'node:assert/strict'

import {parsePair} from '../../src/arguments/grammar.js'
import {fillTemplate} from '../../src/explore/templates.js'
import {anyText, property} from '../support/properties.js'
import {failed, ok, scenario} from '../support/sandbox.js'

const fill = (template, ...words) => fillTemplate(template, words.map(parsePair))

describe('resource templates', () => {
  it('are filled by each operator’s rule', async () => {
    assert.equal(await fill('a://{id}/{+path}', 'id=x/y z', 'path=x/y z'), 'a://x%2Fy%20z/x/y%20z')
    assert.equal(await fill('a://n{/parts*}{?q,size}', 'parts[]=1', 'parts[]=2', 'size=0010'), 'a://n/1/2?size=0010')
    assert.equal(await fill('a://{id}{?f*}', 'id:=12345678901234567890', 'f:={"k":1}'), 'a://12345678901234567890?k=1')
    assert.equal(await fill('a://{a.b:2}{?constructor}', 'a.b=xyz'), 'a://xy')
  })

  it('refuse a missing value, an unknown key and pairs for a plain URI', async () => {
    await assert.rejects(fill('a://{id}/{+path}{?q}', 'id:=null'), {
      code: 'MISSING_ARGUMENT',
      hint: 'Add id=TEXT path=TEXT.',
    })
    await assert.rejects(fill('a://{id}', 'Id=1'), {code: 'MISSPELT_ARGUMENT', hint: /Did you mean id/})
    await assert.rejects(fill('a://{id:1}', 'id=😀'), {code: 'INVALID_ARGUMENT'})
    await assert.rejects(fill('a://1', 'id=1'), {code: 'USAGE'})
  })

  property('keep any value inside its own part of the URI', anyText, async (text) => {
    const [, part] = /^a:\/\/n\/([^/?#]*)\/end$/.exec(
      await fillTemplate('a://n/{id}/end', [{key: 'id', kind: 'text', text}]),
    )
    assert.equal(decodeURIComponent(part), text)
  })

  scenario('are filled by resources read, which still reads a URI that only has braces', async (box) => {
    const {target} = await box.puppet({
      capabilities: {resources: {}},
      on: {
        'resources/read': ({uri}) => ({contents: [{text: uri, uri}]}),
        'resources/templates/list': () => ({resourceTemplates: [{name: 'Note', uriTemplate: 'notes://{id}'}]}),
      },
    })
    const read = (...words) => box.run(['resources', 'read', ...words, '-s', target])
    ok(await read('notes://{id}', 'id=3'), 'notes://3')
    failed(await read('notes://{id}'), /needs a value for id/)
    ok(await read('file:///{draft}.txt'), 'file:///{draft}.txt')
  })
})
