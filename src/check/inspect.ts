// Looks a server over, from its start to its exit, and calls no tool.
import {fetchList, fetchListOrNone} from '../mcp/lists.js'
import type {Interaction} from '../interaction/interaction.js'
import {listTools} from '../mcp/tools.js'
import {hasCode, messageOf} from '../errors.js'
import {stringifyJson} from '../json/exact.js'
import {type Finding, finding} from './findings.js'
import {WireRecord} from './wire.js'

export interface Inspection {
  findings: Finding[]
  protocolVersion?: string
  /** From the start of the server, or of the connection, to the end of the handshake. */
  startMs: number
  toolCount: number
  /** The tool list as compact JSON. */
  toolListBytes: number
}

/** `close` ends the server, whose way of leaving is part of the check. */
export async function inspect(interaction: Interaction, close: () => Promise<void>): Promise<Inspection> {
  const record = new WireRecord((text) => interaction.context.stderr.secrets.mask(text))
  interaction.listeners.add(record.hear)
  const startedAt = Date.now()
  const call = interaction.call()
  const {capabilities, isModern, revision: protocolVersion} = await call.connect()
  const startMs = Date.now() - startedAt
  const {prompts, resources, tools} = capabilities

  const findings: Finding[] = []
  const attempt = async (method: string, list: () => Promise<unknown>, isPromised = true): Promise<void> => {
    try {
      await list()
    } catch (error) {
      if (!hasCode(error, 'RPC_ERROR', 'LIMIT')) throw error
      if (isPromised) findings.push(finding('list-failed', method, messageOf(error)))
    }
  }
  await attempt('tools/list', () => listTools(call), Boolean(tools))
  if (prompts) await attempt('prompts/list', () => fetchList(call, 'prompts'))
  if (resources) await attempt('resources/list', () => fetchList(call, 'resources'))
  if (resources) await attempt('resources/templates/list', () => fetchListOrNone(call, 'resourceTemplates'))
  await close()

  const listed = record.listedTools
  if (!tools && listed.length > 0)
    findings.push(finding('undeclared-capability', 'capabilities', 'It lists tools, but does not say that it has any.'))
  const {checkTools} = await import('./tools.js')
  const all = [...record.findings(isModern), ...findings, ...checkTools(listed)]
  return {
    findings: [
      ...all.filter(({severity}) => severity === 'error'),
      ...all.filter(({severity}) => severity !== 'error'),
    ],
    protocolVersion,
    startMs,
    toolCount: listed.length,
    toolListBytes: Buffer.byteLength(stringifyJson(listed)),
  }
}
