// Runs blocks through their renderers and onto stdout.
import {isGeneratorObject} from 'node:util/types'

import {findCliError, messageOf} from '../errors.js'
import type {Block, Renderer} from '../plugin-api.js'
import type {Plugins} from '../plugins/installed.js'
import {stackOf} from '../plugins/stack.js'
import type {Context} from '../terminal/context.js'
import {abortable} from '../waiting.js'
import {describeBlock} from './blocks.js'
import {chooseRenderers} from './registry.js'

export const NO_PLUGINS: Plugins = {faults: [], renderers: [], transports: []}

export interface PrintOptions {
  /** Add no closing newline. */
  isRaw?: boolean
  plugins: Plugins
}

export async function printBlocks(context: Context, blocks: Block[], {isRaw, plugins}: PrintOptions): Promise<void> {
  const {stdout} = context
  for (const block of blocks) {
    const rendered = await render(context, block, plugins)
    if (rendered instanceof Uint8Array) await stdout.bytes(rendered)
    else if (typeof rendered !== 'string') await stdout.pieces(rendered, isRaw ? '' : '\n')
    else if (isRaw) await stdout.text(rendered)
    else await stdout.line(rendered)
  }
}

/** The blocks as plain text, for stderr. */
export async function blocksAsText(context: Context, blocks: Block[]): Promise<string> {
  const texts: string[] = []
  for (const block of blocks) {
    const rendered = await render(context, block, NO_PLUGINS, false)
    texts.push(typeof rendered === 'string' ? rendered.replace(/\n$/, '') : [...rendered].join(''))
  }
  return texts.join('\n')
}

/** A generator gives large text piece by piece. */
async function render(
  context: Context,
  block: Block,
  plugins: Plugins,
  isTerminal = context.stdout.isTerminal,
): Promise<Generator<string> | string | Uint8Array> {
  for (const extension of chooseRenderers(block, plugins)) {
    try {
      const renderer = (await extension.load()).default as Renderer
      const pending = Promise.resolve(
        renderer({...block}, {columns: context.stdout.columns, env: context.env, isTerminal}),
      )
      const rendered: unknown = await abortable(pending, context.signal)
      if (typeof rendered === 'string' || rendered instanceof Uint8Array) return rendered
      // A plugin's generator may throw midway, and by then its block could no longer be passed on.
      if (isGeneratorObject(rendered))
        return extension.plugin ? [...rendered].join('') : (rendered as Generator<string>)
      if (rendered != null) throw new TypeError('it returned neither a string nor bytes')
    } catch (error) {
      context.signal.throwIfAborted()
      const source = extension.plugin ? ` of the plugin ${extension.plugin}` : ''
      context.stderr.warn(
        findCliError(error)?.message ??
          `The renderer ${extension.declaration.name}${source} failed: ${messageOf(error)}`,
      )
      const stack = context.verbosity > 0 && stackOf(error)
      if (stack) context.stderr.line(`${context.stderr.paint.dim('[plugin]')} ${stack}`)
    }
  }
  return describeBlock(block)
}
