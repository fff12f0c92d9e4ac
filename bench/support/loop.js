// node loop.js SERVER COUNT [LIBRARY]: calls a tool in a bare loop, through the SDK's client or else the library at
// that URL. It prints its calls per second, start-up left out.
const [server, count, library] = process.argv.slice(2)
const entry = {args: [server, '2'], command: process.execPath}

async function withSdk() {
  const [{Client}, {StdioClientTransport}] = await Promise.all([
    import('@modelcontextprotocol/client'),
    import('@modelcontextprotocol/client/stdio'),
  ])
  const client = new Client({name: 'loop', version: '1.0.0'})
  await client.connect(new StdioClientTransport(entry))
  return {callTool: (name, values) => client.callTool({arguments: values, name}), close: () => client.close()}
}

const client = await (library ? (await import(library)).connect(entry) : withSdk())
const startedAt = performance.now()
for (let a = 0; a < Number(count); a++) {
  const {content} = await client.callTool('add', {a, b: 1})
  if (content[0].text !== `sum=${a + 1}`) throw new Error(`Wrong answer to call ${a}`)
}
console.log(Math.ceil((count * 1000) / (performance.now() - startedAt)))
await client.close()
