// The tools, prompts and resources that the suite's server scenarios ask for by name, on the official SDK.
import {setTimeout as sleep} from 'node:timers/promises'

import {
  CLIENT_CAPABILITIES_META_KEY,
  INVALID_PARAMS,
  ProtocolError,
  ResourceNotFoundError,
  Server,
} from '@modelcontextprotocol/server'

const STRING = {type: 'string'}
const text = (words) => ({text: words, type: 'text'})
const said = (words) => ({content: [text(words)]})
const object = (properties, more) => ({properties, type: 'object', ...more})
const media = (type, mimeType) => ({data: Buffer.from(type).toString('base64'), mimeType, type})
const embedded = (uri) => ({resource: {mimeType: 'text/plain', text: 'Embedded.', uri}, type: 'resource'})
const IMAGE = media('image', 'image/png')

const form = (properties, message = 'Fill this in.') => ({
  method: 'elicitation/create',
  params: {message, requestedSchema: object(properties)},
})
const NAME = form({name: STRING})
const SAMPLE = {
  method: 'sampling/createMessage',
  params: {maxTokens: 9, messages: [{content: text('Hi'), role: 'user'}]},
}
const ROOTS = {method: 'roots/list', params: {}}
const CHOICES = ['a', 'b']
const TITLED = CHOICES.map((value) => ({const: value, title: value.toUpperCase()}))

/** Asks each round of questions in turn, and then gives the result. The SDK puts them to a legacy client itself. */
const asking =
  (rounds, toResult = (answers) => said(`state-ok ${JSON.stringify(answers)}`)) =>
  ({inputResponses = {}, requestState}) => {
    const state = requestState() ?? 'round 0'
    if (!/^round \d$/.test(state)) throw new ProtocolError(INVALID_PARAMS, 'This requestState is not ours.')
    let round = Number(state.at(-1))
    if (Object.keys(rounds[round]).every((key) => inputResponses[key])) round++
    if (round === rounds.length) return toResult(inputResponses)
    return {inputRequests: rounds[round], requestState: `round ${round}`, resultType: 'input_required'}
  }

async function inSteps(tell) {
  for (const step of [0, 50, 100]) await Promise.all([tell(step), sleep(30)])
  return said('Done.')
}

const logging = ({log}) => inSteps((step) => log('info', `At ${step}%`))

const toolsFor = (announce) => ({
  json_schema_2020_12_tool: () => said('Done.'),
  test_audio_content: () => ({content: [media('audio', 'audio/wav')]}),
  test_custom_headers: () => said('Done.'),
  test_elicitation: asking([{user: form({email: STRING, username: STRING})}]),
  test_elicitation_sep1034_defaults: asking([
    {
      user: form({
        age: {default: 30, type: 'integer'},
        name: {default: 'John Doe', ...STRING},
        score: {default: 95.5, type: 'number'},
        status: {default: 'active', enum: ['active', 'inactive', 'pending'], ...STRING},
        verified: {default: true, type: 'boolean'},
      }),
    },
  ]),
  test_elicitation_sep1330_enums: asking([
    {
      user: form({
        legacyEnum: {enum: CHOICES, enumNames: ['A', 'B'], ...STRING},
        titledMulti: {items: {anyOf: TITLED}, type: 'array'},
        titledSingle: {oneOf: TITLED, ...STRING},
        untitledMulti: {items: {enum: CHOICES, ...STRING}, type: 'array'},
        untitledSingle: {enum: CHOICES, ...STRING},
      }),
    },
  ]),
  test_embedded_resource: () => ({content: [embedded('test://embedded-resource')]}),
  test_error_handling: () => ({...said('It failed.'), isError: true}),
  test_image_content: () => ({content: [IMAGE]}),
  test_input_required_result_capabilities: (request) =>
    asking([request.envelope?.[CLIENT_CAPABILITIES_META_KEY].elicitation ? {name: NAME} : {sample: SAMPLE}])(request),
  test_input_required_result_elicitation: asking([{user_name: NAME}]),
  test_input_required_result_list_roots: asking([{client_roots: ROOTS}]),
  test_input_required_result_multi_round: asking([{step1: NAME}, {step2: form({color: STRING})}]),
  test_input_required_result_multiple_inputs: asking([{client_roots: ROOTS, greeting: SAMPLE, user_name: NAME}]),
  test_input_required_result_request_state: asking([{confirm: form({ok: {type: 'boolean'}})}]),
  test_input_required_result_sampling: asking([{capital_question: SAMPLE}]),
  test_input_required_result_tampered_state: asking([{confirm: form({ok: {type: 'boolean'}})}]),
  test_logging_tool: logging,
  test_missing_capability: asking([{sample: SAMPLE}]),
  test_multiple_content_types: () => ({content: [text('Three kinds.'), IMAGE, embedded('test://mixed')]}),
  test_reconnection: () => sleep(200, said('Done.')),
  test_sampling: asking([{sample: SAMPLE}]),
  test_simple_text: () => said('Some text.'),
  test_streaming_elicitation: asking([{name: NAME}]),
  test_tool_with_logging: logging,
  test_tool_with_progress: ({_meta: {progressToken} = {}, notify}) =>
    inSteps((progress) => notify({method: 'notifications/progress', params: {progress, progressToken, total: 100}})),
  test_trigger_prompt_change: () => (announce('prompts'), said('Changed.')),
  test_trigger_tool_change: () => (announce('tools'), said('Changed.')),
})

const SCHEMAS = {
  json_schema_2020_12_tool: object(
    {address: {$ref: '#/$defs/address'}, email: STRING, phone: STRING},
    {
      $defs: {address: object({city: STRING}, {$anchor: 'addressDef'})},
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      additionalProperties: false,
      allOf: [{anyOf: [{required: ['phone']}, {required: ['email']}]}],
      else: {required: ['email']},
      if: {required: ['address']},
      then: {required: ['phone']},
    },
  ),
  test_custom_headers: object({region: {...STRING, 'x-mcp-header': 'Region'}}),
}

const messages = (...contents) => ({messages: contents.map((content) => ({content, role: 'user'}))})
const PROMPTS = {
  test_input_required_result_prompt: asking([{user_context: form({context: STRING})}], () => messages(text('Thanks.'))),
  test_prompt_with_arguments: (_, values) => messages(text(JSON.stringify(values))),
  test_prompt_with_embedded_resource: (_, {resourceUri}) => messages(embedded(resourceUri)),
  test_prompt_with_image: () => messages(IMAGE),
  test_simple_prompt: () => messages(text('A prompt.')),
}

const RESOURCES = {
  'test://static-text': {mimeType: 'text/plain', text: 'Some text.'},
  'test://static-binary': {blob: IMAGE.data, mimeType: IMAGE.mimeType},
  'test://watched-resource': {mimeType: 'text/plain', text: 'Watched.'},
}

function read({uri}) {
  const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1]
  const content = id ? {mimeType: 'application/json', text: JSON.stringify({id})} : RESOURCES[uri]
  if (!content) throw new ResourceNotFoundError(uri)
  return {contents: [{uri, ...content}]}
}

/** `announce(list)` tells subscribers that a list has changed, where this instance cannot do that itself. */
export function createServer(announce) {
  const changing = {listChanged: true}
  const capabilities = {completions: {}, logging: {}, prompts: changing, resources: {subscribe: true}, tools: changing}
  const server = new Server({name: 'conformance', version: '1.0.0'}, {capabilities})
  const tools = toolsFor(announce ?? ((list) => server.notification({method: `notifications/${list}/list_changed`})))
  const named = (name) => ({description: `For ${name}.`, name})
  const find = (all, name) => {
    if (Object.hasOwn(all, name)) return all[name]
    throw new ProtocolError(INVALID_PARAMS, `There is no ${name}.`)
  }
  const handlers = {
    'completion/complete': () => ({completion: {values: []}}),
    'prompts/get': ({arguments: values, name}, request) => find(PROMPTS, name)(request, values),
    'prompts/list': () => ({prompts: Object.keys(PROMPTS).map(named)}),
    'resources/list': () => ({resources: Object.keys(RESOURCES).map((uri) => ({...named(uri), uri}))}),
    'resources/read': read,
    'resources/subscribe': () => ({}),
    'resources/templates/list': () => ({resourceTemplates: [{name: 'data', uriTemplate: 'test://template/{id}/data'}]}),
    'resources/unsubscribe': () => ({}),
    'tools/call': ({name}, request) => find(tools, name)(request),
    'tools/list': () => ({
      tools: Object.keys(tools).map((name) => ({...named(name), inputSchema: SCHEMAS[name] ?? object({})})),
    }),
  }
  for (const [method, handle] of Object.entries(handlers))
    server.setRequestHandler(method, ({params}, {mcpReq}) => handle(params, mcpReq))
  return server
}
