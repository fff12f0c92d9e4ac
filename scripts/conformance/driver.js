// What the suite runs as its client. It maps a scenario to command lines for the built mcpcli, and speaks no protocol.
import {spawnSync} from 'node:child_process'
import {mkdtempSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

import {join as shellLine} from 'shlex'

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url))
const {MCP_CONFORMANCE_CONTEXT = '{}', MCP_CONFORMANCE_SCENARIO: scenario, PATH} = process.env
const context = JSON.parse(MCP_CONFORMANCE_CONTEXT)
const home = mkdtempSync(join(tmpdir(), 'mcpcli-conformance-'))
const env = {
  BROWSER: shellLine([process.execPath, pathOf('browser.js')]),
  HOME: home,
  PATH,
  XDG_CACHE_HOME: pathOf('../../.cache/conformance/cache'),
}

function mcpcli(words, input) {
  const args = [pathOf('../../bin/run.js'), ...words, '--server', process.argv.at(-1)]
  const {status, stdout} = spawnSync(process.execPath, args, {
    cwd: home,
    encoding: 'utf8',
    env,
    input: JSON.stringify(input),
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  if (status !== 0) throw new Error(`mcpcli ${words.join(' ')} ended with status ${status}`)
  return stdout
}

const json = (...words) => JSON.parse(mcpcli([...words, '--json']))
const call = (tool, values = {}, ...flags) => mcpcli(['call', tool, '--input', '-', ...flags], values)
const callEveryTool = (...flags) => json('list').forEach(({name}) => call(name, {}, ...flags))
const callWithLogin = () => call('test-tool', {}, '--login')
const saveEverySkill = () =>
  json('skills', 'list').forEach(({uri}) => mcpcli(['skills', 'get', uri, '--save', 'skill']))

function logInAndCall(variables, ...flags) {
  Object.assign(env, variables)
  mcpcli(['auth', 'login', ...flags])
  call('test-tool')
}

const SCENARIOS = {
  'auth/basic-cimd': () =>
    logInAndCall({}, '--client-metadata-url', 'https://conformance-test.local/client-metadata.json'),
  'auth/client-credentials-basic': () =>
    logInAndCall({MCPCLI_CLIENT_ID: context.client_id, MCPCLI_CLIENT_SECRET: context.client_secret}),
  'auth/client-credentials-jwt': () =>
    logInAndCall({MCPCLI_CLIENT_ID: context.client_id, MCPCLI_CLIENT_KEY: context.private_key_pem}),
  'auth/enterprise-managed-authorization': () =>
    logInAndCall({
      MCPCLI_CLIENT_ID: context.client_id,
      MCPCLI_CLIENT_SECRET: context.client_secret,
      MCPCLI_IDP_ID_TOKEN: context.idp_id_token,
    }),
  'auth/pre-registration': () =>
    logInAndCall(
      {MCPCLI_CLIENT_ISSUER: context.issuer, MCPCLI_CLIENT_SECRET: context.client_secret},
      '--client-id',
      context.client_id,
    ),
  'auth/wif-jwt-bearer': () =>
    logInAndCall({MCPCLI_CLIENT_ID: context.client_id, MCPCLI_CLIENT_JWT: context.valid_jwt}),
  'elicitation-sep1034-client-defaults': () => callEveryTool('--accept-defaults'),
  'http-custom-headers': () => context.toolCalls.forEach(({arguments: values, name}) => call(name, values)),
  'http-invalid-tool-headers': () => json('list').forEach(({name}) => call(name, {region: 'north'})),
  'http-standard-headers'() {
    callEveryTool()
    for (const {uri} of json('resources', 'list')) json('resources', 'read', uri)
    for (const {name} of json('prompts', 'list')) json('prompts', 'get', name)
  },
  initialize: () => json('info'),
  'json-schema-2020-12-preservation'() {
    const {inputSchema} = json('describe', 'json_schema_2020_12_tool')
    call('json_schema_echo', {schema: inputSchema})
  },
  'json-schema-ref-no-deref': () => json('list').forEach(({name}) => mcpcli(['describe', name])),
  'request-metadata': () => json('list', '--root', home),
  'sep-2322-client-request-state': () => callEveryTool('--answer', 'confirmed=true'),
  'sep-2640-client-no-prefetch': () => json('skills', 'list'),
  'sep-2640-client-verify-digest': saveEverySkill,
  'sep-2640-client-verify-frontmatter': saveEverySkill,
  'sep-2640-client-verify-size': saveEverySkill,
  'sse-retry': () => callEveryTool(),
  tools_call: () => mcpcli(['call', 'add_numbers', 'a=5', 'b=3']),
}

try {
  const run = SCENARIOS[scenario] ?? (scenario.startsWith('auth/') ? callWithLogin : undefined)
  if (!run) throw new Error(`No command line is known for ${scenario}`)
  run()
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
} finally {
  rmSync(home, {force: true, recursive: true})
}
