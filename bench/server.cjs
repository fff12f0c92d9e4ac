// A minimal MCP server with no dependencies, so that the time measured is the client's: node server.cjs TOOLS [http]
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
const methods = {
  initialize: ({protocolVersion}) => ({
    capabilities: {tools: {listChanged: true}},
    protocolVersion,
    serverInfo: {name: 'minimal', version: '1.0.0'},
  }),
  ping: () => ({}),
  'tools/call': ({arguments: {a, b, bytes}, name}) => ({
    content: [{text: name === 'add' ? `sum=${a + b}` : LINE.repeat(bytes / LINE.length), type: 'text'}],
  }),
  'tools/list': () => ({tools}),
}

function answer(text) {
  const {id, method, params} = JSON.parse(text)
  if (id === undefined) return undefined
  const outcome = methods[method]
    ? {result: methods[method](params)}
    : {error: {code: -32601, message: 'Method not found'}}
  return `${JSON.stringify({id, jsonrpc: '2.0', ...outcome})}\n`
}

if (mode === 'http') {
  const server = require('node:http').createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const reply = answer(Buffer.concat(await request.toArray()).toString())
    response.writeHead(reply ? 200 : 202, {'content-type': 'application/json'}).end(reply)
  })
  server.listen(0, '127.0.0.1', () => console.log(server.address().port))
} else {
  let unfinished = ''
  process.stdin.setEncoding('utf8').on('data', (text) => {
    const lines = (unfinished + text).split('\n')
    unfinished = lines.pop()
    process.stdout.write(lines.map(answer).join(''))
  })
}
