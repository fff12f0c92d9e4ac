/** Each way that a puppet can be reached: its transport, and what its script needs for that. */
const WAYS = {
  stdio: ['stdio'],
  sse: ['sse'],
  http: ['http'],
  'http with JSON replies': ['http', {json: true}],
  'modern stdio': ['stdio', {revision: '2026-07-28'}],
  'modern http': ['http', {revision: '2026-07-28'}],
}

export const EVERY_WAY = Object.keys(WAYS)
export const STREAMING = EVERY_WAY.filter((way) => !way.includes('JSON'))
export const REMOTE = EVERY_WAY.filter((way) => !way.includes('stdio'))

/** One scenario for each way. The test gets the sandbox, a function that starts a puppet, and the way's name. */
export function onEach(scenario, ways, title, test) {
  for (const way of ways) {
    const [transport, extra] = WAYS[way]
    scenario(`${title} (${way})`, function (box) {
      return test.call(this, box, (script) => box.puppet({...extra, ...script}, transport), way)
    })
  }
}

/** A script with the one tool `t`, which runs this. */
export function doing(run, more = {}) {
  return {tools: [{name: 't', run}], ...more}
}

/** A script whose tool `t` gives this result. */
export function returning(result, tool = {}) {
  return {tools: [{name: 't', run: new Function(`return ${JSON.stringify(result)}`), ...tool}]}
}

/** A script whose tool `t` has these properties, and answers with the arguments that it got. */
export function taking(properties, more = {}) {
  return {tools: [{inputSchema: {properties, type: 'object', ...more}, name: 't'}]}
}

export function text(value) {
  return {text: value, type: 'text'}
}
