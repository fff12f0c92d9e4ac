// A minimal MCP server with no dependencies, so that the time measured is the client's: node server.cjs TOOLS [MODE]
// It serves stdio, unless MODE is one for Streamable HTTP: `http` has no sessions; `session` has them, and streams
// as the SDK's server does; `modern` speaks only revision 2026-07-28.
const [toolCount, mode] = process.argv.slice(2)

const schema = (properties) => ({properties, required: Object.keys(properties), type: 'object'})
const tools = [
  {description: 'Add two numbers.', inputSchema: schema({a: {type: 'number'}, b: {type: 'number'}}), name: 'add'},
  {description: 'Return this many bytes of text.', inputSchema: schema({bytes: {type: 'number'}}), name: 'text'},
]
for (let index = tools.length; index < Number(toolCount); index++) {
  const properties = {
    limit: {description: 'How many records to return at most', type: 'integer'},
    order: {enum: ['newest', 'oldest'], type: 'string'},
    query: {description: `What to look for in collection ${index}`, type: 'string'},
  }
  tools.push({
    description: `Search collection ${index}. Returns the records that match.`,
    inputSchema: schema(properties),
    name: `search_${index}`,
  })
}

const LINE = `${'0123456789 '.repeat(7)}ab\n`
const isModern = mode === 'modern'
const capabilities = {tools: {listChanged: !isModern}}
const serverInfo = {name: 'minimal', version: '1.0.0'}
const discovery = {_meta: {'io.modelcontextprotocol/serverInfo': serverInfo}, supportedVersions: ['2026-07-28']}
const methods = {
  ...(isModern
    ? {'server/discover': () => ({...discovery, capabilities})}
    : {initialize: ({protocolVersion}) => ({capabilities, protocolVersion, serverInfo})}),
  ping: () => ({}),
  'tools/call': ({arguments: {a, b, bytes}, name}) => ({
    content: [{text: name === 'add' ? `sum=${a + b}` : LINE.repeat(bytes / LINE.length), type: 'text'}],
  }),
  'tools/list': () => ({tools}),
}

function answer(text) {
  const {id, method, params} = JSON.parse(text)
  if (id === undefined) return undefined
  const modern = isModern && {resultType: 'complete', ...(method !== 'tools/call' && {cacheScope: 'private', ttlMs: 0})}
  const outcome = methods[method]
    ? {result: {...modern, ...methods[method](params)}}
    : {error: {code: -32601, message: 'Method not found'}}
  return `${JSON.stringify({id, jsonrpc: '2.0', ...outcome})}\n`
}

if (['http', 'modern', 'session'].includes(mode)) {
  const STREAM = {'content-type': 'text/event-stream'}
  const sessions = new Set()
  const server = require('node:http').createServer(async (request, response) => {
    const session = request.headers['mcp-session-id']
    if (request.method === 'DELETE') return response.writeHead(sessions.delete(session) ? 200 : 404).end()
    if (request.method === 'GET' && sessions.has(session)) return response.writeHead(200, STREAM).flushHeaders()
    if (request.method !== 'POST') return response.writeHead(405).end()
    const text = Buffer.concat(await request.toArray()).toString()
    response.setHeader('content-type', 'application/json')
    if (mode === 'session' && JSON.parse(text).method === 'initialize') {
      response.setHeader('mcp-session-id', crypto.randomUUID())
      sessions.add(response.getHeader('mcp-session-id'))
    } else if (mode === 'session' && !sessions.has(session)) {
      const error = {code: -32000, message: 'Bad Request: No valid session ID provided'}
      return response.writeHead(session ? 404 : 400).end(JSON.stringify({error, id: null, jsonrpc: '2.0'}))
    }
    const reply = answer(text)
    if (reply && mode === 'session') response.writeHead(200, STREAM).end(`event: message\ndata: ${reply}\n`)
    else response.writeHead(reply ? 200 : 202).end(reply)
  })
  // nginx's default. Node's own is 5 s.
  server.keepAliveTimeout = 75_000
  server.listen(0, '127.0.0.1', () => console.log(server.address().port))
} else {
  let unfinished = ''
  process.stdin.setEncoding('utf8').on('data', (text) => {
    const lines = (unfinished + text).split('\n')
    unfinished = lines.pop()
    process.stdout.write(lines.map(answer).join(''))
  })
}
