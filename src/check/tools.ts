import {checkDefinitions} from './definitions.js'
import type {Finding} from './findings.js'

export function checkTools(tools: unknown[]): Finding[] {
  return checkDefinitions('tools', tools)
}
