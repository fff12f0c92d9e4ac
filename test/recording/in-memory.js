// Records the in-memory server of test/mcp, and replays the lines, all in this process.
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'

import {stringifyJson} from '../../src/json/exact.ts'
import {request} from '../../src/mcp/any-request.ts'
import {callTool} from '../../src/mcp/call-tool.ts'
import {Call} from '../../src/mcp/call.ts'
import {Recorder} from '../../src/recording/recorder.ts'
import {open} from '../../src/servers/open.ts'
import {Secrets} from '../../src/text/secrets.ts'
import {REPLAY} from '../../src/transports/registry.ts'

let folder
let files = 0
process.on('exit', () => folder && rmSync(folder, {force: true, recursive: true}))

export function newPath() {
  folder ??= mkdtempSync(join(tmpdir(), 'mcpcli-recording-'))
  return join(folder, `${++files}.jsonl`)
}

/** One command that uses the server and records. `tape` takes its lines, and refuses them once it `isFull`. */
export function recordOn(server, {file, isShared = false, tape = [], ...members} = {}) {
  const warnings = []
  const context = {secrets: new Secrets(), warn: (text) => warnings.push(text)}
  const append = (pieces) => {
    if (tape.isFull) throw new Error('The disk is full.')
    tape.push(pieces.join(''))
  }
  const options = {context, file: file ?? {append, path: 'tape'}, isShared, server: 'memory'}
  const {onTraffic} = new Recorder(server.connection, options)
  server.connection.observers.add(onTraffic)
  const onEvent = (event) => event.type === 'traffic' && event.owner && onTraffic(event)
  const user = server.join({caller: context, onEvent, ...members})
  return {...user, context, lines: () => tape.map((text) => JSON.parse(text)), tape, warnings}
}

/** A client of the recording, which is its lines or the whole content of its file. */
export function replay(content, {bridged, protocol} = {}) {
  const path = newPath()
  writeFileSync(path, Array.isArray(content) ? content.join('') : content)
  const server = {entry: {command: path}, name: 'replay', protocol}
  const connection = open({bridged, env: {}, server, transports: [REPLAY]})
  const events = []
  const requester = {caller: {}, onEvent: (event) => events.push(event), serverName: 'replay'}
  connection.join(requester)
  const options = (more) => ({requester, signal: new AbortController().signal, ...more})
  return {
    call: (more) => new Call(connection, options(more)),
    connection,
    events,
    request: async (method, params, more) =>
      (await request(connection, method, params, options({isDirect: true, ...more}))).result,
    text: async (values = {}, more = {}) =>
      (await callTool(connection, 't', values, options(more))).result.content[0].text,
  }
}

export function line(direction, message, more) {
  const head = {mcpcliRecording: 1, time: '2026-01-01T00:00:00.000Z', server: 'memory', run: 'a', direction, ...more}
  return `${stringifyJson({...head, message: {jsonrpc: '2.0', ...message}})}\n`
}

export const GREETING = [
  line(
    'earlier',
    {result: {capabilities: {tools: {}}, protocolVersion: '2025-06-18', serverInfo: {name: 'm', version: '1'}}},
    {method: 'initialize'},
  ),
  line('earlier', {result: {tools: [{name: 't'}]}}, {method: 'tools/list'}),
]

export const called = (id, values, more) =>
  line('sent', {id, method: 'tools/call', params: {arguments: values, name: 't'}}, more)
export const answered = (id, text, more) => line('received', {id, result: {content: [{text, type: 'text'}]}}, more)
