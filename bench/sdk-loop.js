// The bar for `batch`: the SDK's client in a bare loop. It prints its calls per second, start-up left out.
import {Client} from '@modelcontextprotocol/client'
import {StdioClientTransport} from '@modelcontextprotocol/client/stdio'

const [server, count] = process.argv.slice(2)
const client = new Client({name: 'loop', version: '1.0.0'})
await client.connect(new StdioClientTransport({args: [server, '2'], command: process.execPath}))
const startedAt = performance.now()
for (let a = 0; a < Number(count); a++) {
  const {content} = await client.callTool({arguments: {a, b: 1}, name: 'add'})
  if (content[0].text !== `sum=${a + 1}`) throw new Error(`Wrong answer to call ${a}`)
}
console.log(Math.round((count * 1000) / (performance.now() - startedAt)))
await client.close()
