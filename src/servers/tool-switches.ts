// OpenCode's table of patterns that turn tools on and off, as the lists of one server. In doubt, a tool stays off.
import {asObject} from '../json/values.js'
import type {ConfigFile, Entry} from './config-file.js'
import {allowedByBoth} from './entry.js'

type Lists = NonNullable<Entry['toolSwitches']>

/** One file cannot turn on what another has turned off, since a project's file is not trusted. */
export function toolSwitchesFor(server: string, files: ConfigFile[]): Lists {
  const prefix = `${server.replace(/[^\w-]/g, '_')}_`
  const lists = files.map(({dialect, document}) => listsOf(asObject(document[dialect.toolSwitches!]), prefix))
  return {
    allowedTools: lists.map(({allowedTools}) => allowedTools).reduce(allowedByBoth, undefined),
    deniedTools: lists.flatMap(({deniedTools = []}) => deniedTools),
  }
}

/** A later pattern wins over an earlier one. */
function listsOf(table: Record<string, unknown>, prefix: string): Lists {
  let allowedTools: string[] | undefined
  let deniedTools: string[] = []
  for (const [pattern, isOn] of Object.entries(table)) {
    const rests = restsAfter(pattern, prefix)
    if (rests.includes('*')) [allowedTools, deniedTools] = [isOn === false ? [] : undefined, []]
    else if (isOn === false) deniedTools.push(...rests.map((rest) => rest.replaceAll('?', '*')))
    else {
      allowedTools?.push(...rests)
      deniedTools = deniedTools.filter((denied) => !rests.includes(denied))
    }
  }
  return {allowedTools, deniedTools}
}

/** What can be left of a pattern once it has matched the prefix: `gh_get*` leaves `get*` after `gh_`. */
function restsAfter(written: string, prefix: string): string[] {
  let rests = [written.replace(/\*+/g, '*')]
  for (const character of prefix) {
    const step = (rest: string): string[] => {
      if (rest.startsWith('*')) return [rest, ...step(rest.slice(1))]
      return rest.startsWith(character) || rest.startsWith('?') ? [rest.slice(1)] : []
    }
    rests = [...new Set(rests.flatMap(step))]
  }
  return rests.filter(Boolean)
}
