import assert from 'node:assert/strict'

import {checkDefinitions} from '../../src/check/definitions.ts'
import {arrange} from '../../src/check/findings.ts'
import {anyJson, property} from '../support/properties.js'

const object = (properties, rest) => ({properties, type: 'object', ...rest})
const tool = (rest) => ({description: 'Does a thing.', inputSchema: object({}), name: 't', ...rest})
const text = {description: 'Some text', type: 'string'}
const tools = (...list) => ['tools', list]
const taking = (...parts) => tools(tool({inputSchema: object(...parts)}))
const argument = (schema, rest) => taking({a: {description: 'A', ...schema}}, rest)
const resources = (...uris) => ['resources', uris.map((uri) => ({name: 'r', uri}))]
const templates = (...list) => ['resourceTemplates', list.map((uriTemplate) => ({name: 'r', uriTemplate}))]
const prompts = (...list) => ['prompts', list]
const draft = (number) => ({$schema: `http://json-schema.org/draft-0${number}/schema#`})
const check = (list) => arrange(checkDefinitions(...list), [])

/** By rule: lists with exactly one fault, and what its place and message must say. */
const FAULTS = {
  'invalid-message': [
    [tools(tool(), tool({name: undefined})), /tool number 2 name/],
    [tools(tool({inputSchema: {type: 'string'}})), /tool t inputSchema.type/],
    [tools(tool({inputSchema: {type: 'objekt'}})), /inputSchema.type/],
    [taking({a: text}, {required: 'a'}), /inputSchema.required/],
    [tools(tool({description: null})), /tool t description/],
    [tools({description: 'x', input_schema: object({}), name: 't'}), /"input_schema" should be "inputSchema"/],
    [prompts({arguments: {}, name: 'p'}), /prompt p arguments/],
    [['resources', [null]], /resource number 1/],
  ],
  'duplicate-name': [
    [tools(tool(), tool(), tool()), /tool t .* 3 times/],
    [prompts({name: 'p'}, {name: 'p'}), /prompt p .* 2 times/],
    [prompts({arguments: [{name: 'a'}, {name: 'a'}], name: 'p'}), /2 arguments named a/],
  ],
  'duplicate-uri': [
    [resources('x://a', 'x://a'), /resource x:\/\/a/],
    [templates('x://{a}', 'x://{a}'), /template x:\/\/\{a\}/],
  ],
  'invalid-name': [[tools(tool({name: 'do it'})), /tool do it/]],
  'unportable-name': [[tools(tool({name: 'files.read'})), /files\.read/]],
  'invalid-uri': [
    [resources('/etc/motd'), /no scheme/],
    [resources('file:///a b'), /" ".*%20/],
    [resources('x://a/100%'), /%25/],
    [resources('db://table:users'), /port/],
    [resources('x://{id}'), /is a template/],
  ],
  'invalid-template': [
    [templates('x://{id'), /braces/],
    [templates('x://{{id}}'), /braces/],
    [templates('x://{}'), /\{\} is no/],
    [templates('x://{user id}'), /\{user id\}/],
    [templates('x://{path:path}'), /\{path:path\}/],
    [templates('notes/{id}'), /no scheme/],
  ],
  'invalid-schema': [
    [argument({type: 'text'}), /inputSchema properties\/a\/type .*"string"/],
    [argument({items: {type: 'text'}}, draft(7)), /properties\/a\/items\/type/],
    [argument({required: true}), /a\/required must be array/],
    [tools(tool({outputSchema: object({a: {$ref: '#/$defs/gone'}})})), /outputSchema .*gone/],
    [argument({$ref: '#gone'}, {$id: 'urn:x:t'}), /#gone/],
    [argument(Array.from({length: 5000}).reduce((items) => ({items}), {})), /nested too deeply/],
    [argument({$ref: 'other.json'}), /other\.json/],
    [argument({$ref: '#/$defs/b'}, {$defs: {b: {$ref: '#/$defs/c'}, c: {$ref: '#/$defs/b'}}}), /loop/],
    [argument({pattern: '(?P<x>.)'}), /regular expression/],
    [argument({pattern: '(?P<x>.)'}, draft(7)), /a\/pattern/],
    [argument({patternProperties: {'(': {}}}), /patternProperties/],
    [argument({nullable: true}), /nullable/],
  ],
  'unsatisfiable-schema': [
    [
      argument({default: 3, maximum: 1, minimum: 5, type: 'integer'}),
      /satisfy a: no integer .*minimum 5 and maximum 1/,
    ],
    [argument({exclusiveMaximum: 2, exclusiveMinimum: 1, type: 'integer'}), /no integer/],
    [argument({exclusiveMinimum: true, maximum: 1, minimum: 1}, draft(4)), /no number/],
    [argument({maximum: 4, minimum: 1, multipleOf: 5}), /multiple of 5/],
    [argument({anyOf: [{maxLength: 1, minLength: 2}, {type: 'null'}]}), /a.anyOf.0: no string/],
    [argument({items: {maxItems: 1, minItems: 2}}), /a.items: no array/],
    [argument({enum: []}), /enum/],
    [argument({enum: ['1', '2'], type: 'integer'}), /enum/],
    [argument({const: 'long', maxLength: 2}), /const/],
    [argument({allOf: [{type: 'string'}, {type: 'integer'}]}), /string and of type integer/],
    [argument({$ref: '#/$defs/n'}, {$defs: {n: {maximum: 1, minimum: 2}}}), /satisfy \$defs.n/],
    [argument({$ref: '#/$defs/n', maximum: 1}, {$defs: {n: {minimum: 2}}}), /satisfy a/],
    [argument({not: {}}, {required: ['a']}), /a is both required and forbidden/],
    [
      argument({allOf: [object({b: text}, {additionalProperties: false}), object({c: text}, {required: ['c']})]}),
      /c is required/,
    ],
    [argument({allOf: [object({b: text}), object({b: {type: 'array'}})]}), /for b, /],
    [argument({anyOf: [{type: 'integer'}, {type: 'null'}], type: 'string'}), /each branch/],
    [argument({oneOf: [text, {type: 'string'}]}), /exactly one/],
  ],
  'undeclared-required': [
    [argument({items: object({a: text}, {required: ['b']}), type: 'array'}), /a\.0\.b is required/],
    [taking({}, {additionalProperties: false, required: ['b']}), /b is required/],
  ],
  'misspelt-keyword': [
    [taking({}, {requierd: []}), /"requierd" should be "required"/],
    [argument({tpye: 'string'}), /In a, "tpye" should be "type"/],
    [argument({items: {max_length: 1}}), /"maxLength"/],
    [argument({additonalPropertes: false}), /"additionalProperties"/],
    [argument({ref: '#'}), /"\$ref"/],
    [taking({a: {descripton: 'A'}}), /"description"/],
    [tools(tool({inputSchema: {propertes: {a: text}, required: ['a'], type: 'object'}})), /"properties"/],
    [tools(tool({output_schema: object({})})), /tool t "output_schema" should be "outputSchema"/],
    [tools(tool({description: undefined, discription: 'x'})), /"description"/],
    [tools(tool({annotations: {readOnly: true}})), /annotations "readOnly" should be "readOnlyHint"/],
    [prompts({arguments: [{name: 'a', requried: true}], name: 'p'}), /argument a "requried"/],
    [['resources', [{mime_type: 'text/plain', name: 'r', uri: 'x://a'}]], /"mimeType"/],
  ],
  'invalid-default': [
    [
      taking(
        {'a/b': {...text, default: 'x'}, size: {$ref: '#/$defs/size', default: 'XL', description: 'Size'}},
        {$defs: {size: {enum: ['S']}}},
      ),
      /default of size, "XL"/,
    ],
    [argument({default: null, type: 'integer'}, draft(7)), /default of a, null, does not fit: must be integer/],
  ],
  'missing-description': [
    [tools(tool({description: ' '})), /tool t The tool/],
    [taking({a: text, b: {type: 'string'}}), /for b\./],
  ],
}

const operator = (name, ...operands) =>
  object(
    {op: {const: name}, ...Object.fromEntries(operands.map((key) => [key, {$ref: '#/$defs/E'}]))},
    {required: operands},
  )
const links = Array.from({length: 1500}, (_, index) => [`d${index}`, object({next: {$ref: `#/$defs/d${index + 1}`}})])

const SOUND = {
  'keywords as names and in values': taking({
    requierd: {...text, default: {maxlength: 1}, examples: [{tpye: 1}], type: 'object'},
  }),
  extensions: argument({
    enumNames: [],
    example: 1,
    markdownDescription: '',
    note: '',
    optional: true,
    'x-order': 1,
    'x-type': 1,
  }),
  'a value forbidden on purpose': argument({anyOf: [{not: {}}, text], properties: {b: false}}),
  'a contradiction under not': argument({not: {maximum: 1, minimum: 2}}),
  'crossed bounds beside another type': argument({maximum: 4, minimum: 5, type: ['string', 'integer']}),
  'bounds that meet': argument({maximum: 5, minimum: 5, multipleOf: 5, type: 'integer'}),
  'bounds of another type': argument({maximum: 1, minimum: 2, type: 'string'}),
  'an integer among numbers': argument({allOf: [{type: 'number'}, {type: 'integer'}], enum: [1, 1.5]}),
  'null by OpenAPI’s keyword': argument({enum: [null], nullable: true, type: 'string'}),
  'a recursive schema': argument({default: [], items: {$ref: '#'}, type: 'array'}),
  'a recursive union': argument(
    {$ref: '#/$defs/E'},
    {
      $defs: {
        E: {anyOf: [{type: 'number'}, operator('if', 'a', 'b', 'c'), operator('add', 'a', 'b'), operator('not', 'a')]},
      },
    },
  ),
  'a long chain of references': argument({$ref: '#/$defs/d0'}, {$defs: {...Object.fromEntries(links), d1500: text}}),
  'an anchor': argument({$ref: '#b'}, {$defs: {b: {$anchor: 'b'}}, $id: 'urn:x:t'}),
  'references within a nested $id': argument({$defs: {b: text}, $id: 'urn:x:a', properties: {b: {$ref: '#/$defs/b'}}}),
  'URIs of many kinds': resources(
    'file:///a%20b',
    'urn:isbn:1',
    'x://é/ü?q=1#f',
    'http://[::1]:8/',
    'config://',
    'data:,a',
  ),
  'templates of every level': templates('x://{a}{/b*}{?c,d.e}', 'file:///{+path}{#f:3}', '{+uri}'),
}

describe('checking definitions', () => {
  for (const [rule, cases] of Object.entries(FAULTS))
    for (const [list, pattern] of cases)
      it(`${rule}: ${pattern.source}`, () => {
        const findings = check(list)
        assert.deepEqual(
          findings.map((found) => found.rule),
          [rule],
          JSON.stringify(findings),
        )
        assert.match(`${findings[0].place} ${findings[0].message}`, pattern)
      })

  for (const [title, list] of Object.entries(SOUND))
    it(`finds nothing in ${title}`, () => assert.deepEqual(check(list), []))

  it('says the fault of a repeated tool once', () => {
    const rules = check(tools(tool({name: 'a b'}), tool({name: 'a b'}))).map(({rule}) => rule)
    assert.deepEqual(rules, ['duplicate-name', 'invalid-name'])
  })

  property('reports a keyword that holds any value, or lets it pass', anyJson, (value) => {
    const keywords = ['type', 'enum', 'required', 'properties', 'items', 'allOf', 'oneOf', '$ref', 'minimum', 'not']
    const inputSchema = object(
      Object.fromEntries(keywords.map((keyword) => [keyword, {description: 'A', [keyword]: value}])),
    )
    for (const {place} of check(tools(tool({inputSchema}), value))) assert.match(place, /^tool /)
  })
})
