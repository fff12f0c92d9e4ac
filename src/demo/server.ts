// The demo server: a few tools that show each kind of block, progress and failure.
import {McpServer} from '@modelcontextprotocol/sdk/server/mcp.js'
import type {CallToolResult} from '@modelcontextprotocol/sdk/types.js'
import * as z from 'zod'

import {VERSION} from '../package.js'
import {sleep} from '../waiting.js'
import {IMAGE_PNG, silenceWav} from './media.js'

const CONDITIONS = ['sunny', 'cloudy', 'rainy', 'windy']
const CITIES = {
  mimeType: 'text/csv',
  text: 'city,population\nLondon,8900000\nParis,2100000\n',
  uri: 'demo://cities.csv',
}
const annotations = {readOnlyHint: true}

const text = (value: string): CallToolResult => ({content: [{text: value, type: 'text'}]})

export function createDemoServer(): McpServer {
  const instructions = 'A server to try mcpcli on. Nothing that it says is real.'
  const server = new McpServer({name: 'mcpcli-demo', version: VERSION}, {instructions})
  addTools(server)
  server.registerResource(
    'cities',
    CITIES.uri,
    {description: 'Two cities, as CSV.', mimeType: CITIES.mimeType},
    () => ({contents: [CITIES]}),
  )
  server.registerPrompt(
    'plan_trip',
    {argsSchema: {city: z.string().describe('Where to go')}, description: 'Ask for a day’s plan.'},
    ({city}) => ({
      messages: [{content: {text: `Plan one day in ${city}.`, type: 'text'}, role: 'user'}],
    }),
  )
  return server
}

function addTools(server: McpServer): void {
  const sum = {a: z.number().describe('The first number'), b: z.number().describe('The second number')}
  server.registerTool('add_numbers', {annotations, description: 'Add two numbers.', inputSchema: sum}, ({a, b}) =>
    text(String(a + b)),
  )

  server.registerTool(
    'get_mock_weather',
    {
      annotations,
      description: 'Make up the weather for a place.',
      inputSchema: {
        location: z.string().describe('A city'),
        unit: z.enum(['celsius', 'fahrenheit']).default('celsius').describe('Of the temperature'),
      },
      outputSchema: {conditions: z.string(), location: z.string(), temperature: z.number(), unit: z.string()},
    },
    ({location, unit}) => {
      const seed = Buffer.from(location.toLowerCase()).reduce((total, byte) => total + byte, 0)
      const celsius = 5 + (seed % 25)
      const temperature = unit === 'celsius' ? celsius : Math.round(celsius * 1.8 + 32)
      const conditions = CONDITIONS[seed % CONDITIONS.length]!
      const sentence = `${location}: ${conditions}, ${temperature} °${unit === 'celsius' ? 'C' : 'F'}`
      return {...text(sentence), structuredContent: {location, conditions, temperature, unit}}
    },
  )

  server.registerTool('show_blocks', {annotations, description: 'Return one block of each kind.'}, () => ({
    content: [
      {text: 'One block of each kind:', type: 'text'},
      {data: IMAGE_PNG, mimeType: 'image/png', type: 'image'},
      {data: silenceWav(), mimeType: 'audio/wav', type: 'audio'},
      {resource: CITIES, type: 'resource'},
      {mimeType: CITIES.mimeType, name: 'cities', type: 'resource_link', uri: CITIES.uri},
    ],
  }))

  const pace = {
    steps: z.number().int().min(1).max(1000).default(5).describe('How far to count'),
    seconds: z.number().min(0).default(1).describe('How long to take in all'),
  }
  server.registerTool(
    'count_slowly',
    {annotations, description: 'Count, and report progress.', inputSchema: pace},
    async ({seconds, steps}, call) => {
      const progressToken = call._meta?.progressToken
      for (let progress = 1; progress <= steps && !call.signal.aborted; progress++) {
        await sleep((seconds * 1000) / steps)
        if (progressToken !== undefined)
          await call.sendNotification({
            method: 'notifications/progress',
            params: {message: 'counting', progress, progressToken, total: steps},
          })
      }
      return text(`Counted to ${steps}.`)
    },
  )

  const reason = {message: z.string().default('This tool always fails.').describe('What to fail with')}
  server.registerTool('fail', {annotations, description: 'Fail with a message.', inputSchema: reason}, ({message}) => ({
    ...text(message),
    isError: true,
  }))
}
