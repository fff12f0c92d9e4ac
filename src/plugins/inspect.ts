// Finds what is wrong with the installed plugins, as far as that shows without running them.
import type {Environment} from '../environment.js'
import {type Plugins, readPlugins} from './installed.js'

/** Like `readPlugins`, and a module that is not there is a fault too. */
export function inspectPlugins(env: Environment): Plugins {
  const plugins = readPlugins(env)
  const missing = [...plugins.transports, ...plugins.renderers]
    .filter((extension) => extension.stamp?.() === undefined)
    .map(({declaration, plugin}) => `The plugin ${plugin} has no file ${declaration.module}. Build or update it.`)
  return {...plugins, faults: [...plugins.faults, ...new Set(missing)]}
}
