// Looks a server over, from its start to its exit, and calls no tool.
import {hasCode, isInterrupt, messageOf, toCliError} from '../errors.js'
import type {Interaction} from '../interaction/interaction.js'
import {asObject, isObject} from '../json/values.js'
import {headerMarkFault} from '../mcp/header-marks.js'
import type {ListName} from '../mcp/list-kinds.js'
import {sendRequest} from '../mcp/request.js'
import {filterTools, type ToolFilter} from '../mcp/tool-filter.js'
import {checkDefinitions} from './definitions.js'
import {type Finding, finding} from './findings.js'
import {inspectList, type ServedList} from './lists.js'
import type {Inspection} from './report.js'
import {sizesOf} from './sizes.js'
import {TrafficRecord} from './traffic.js'

const PING_SECONDS = 2

/** `close` ends the server, whose way of leaving is part of the check. */
export async function inspect(interaction: Interaction, close: () => Promise<void>): Promise<Inspection> {
  const record = new TrafficRecord((text) => interaction.context.secrets.mask(text))
  interaction.listeners.add(record.onEvent)
  const startedAt = Date.now()
  const call = interaction.call()
  const {capabilities, isModern, layer, revision} = await call.connect()
  const startMs = Date.now() - startedAt

  // Tools are asked for in any case, since a server may have forgotten to declare them.
  const tools = await inspectList(call, 'tools', record)
  if (!capabilities.tools) tools.findings = undeclaredTools(tools)
  tools.items = withoutHidden(tools.items, call.requester.filter)
  const lists = new Map<ListName, ServedList>([['tools', tools]])
  if (capabilities.prompts) lists.set('prompts', await inspectList(call, 'prompts', record))
  for (const name of capabilities.resources ? (['resources', 'resourceTemplates'] as const) : [])
    lists.set(name, await inspectList(call, name, record))
  const ofPing = isModern ? [] : await ping(interaction)
  await close()

  const findings = [
    ...record.findings(),
    ...ofPing,
    ...(layer.hasPerRequestStream ? tools.items.flatMap(checkHeaderMarks) : []),
    ...[...lists].flatMap(([name, list]) => [...list.findings, ...checkDefinitions(name, list.items)]),
  ]
  return {findings, protocolVersion: revision, startMs, ...sizesOf(tools.items)}
}

/** An item that is no tool at all stays, to be reported. */
function withoutHidden(items: unknown[], filter: ToolFilter = {}): unknown[] {
  const shown = new Set(filterTools(filter, items.filter(isObject)))
  return items.filter((item) => !isObject(item) || shown.has(item))
}

function undeclaredTools({findings, items}: ServedList): Finding[] {
  if (items.length === 0) return []
  return [
    finding('undeclared-capability', 'capabilities', 'It lists tools, but does not say that it has any.'),
    ...findings,
  ]
}

async function ping(interaction: Interaction): Promise<Finding[]> {
  try {
    await sendRequest(interaction.call({timeout: {isHard: true, seconds: PING_SECONDS}}), 'ping')
    return []
  } catch (error) {
    if (isInterrupt(toCliError(error))) throw error
    // A refusal shows as well as a result that the server is alive.
    if (hasCode(error, 'RPC_ERROR', 'HTTP_STATUS')) return []
    return [
      finding(
        'unanswered-ping',
        'ping',
        hasCode(error, 'TIMEOUT') ? `No answer came within ${PING_SECONDS} s.` : messageOf(error),
      ),
    ]
  }
}

function checkHeaderMarks(tool: unknown): Finding[] {
  const {inputSchema, name} = asObject(tool)
  const fault = headerMarkFault(inputSchema)
  return fault ? [finding('invalid-header-mark', `tool ${String(name)}`, `Clients leave the tool out: ${fault}.`)] : []
}
