// Chooses the renderers for a block.
import type {Block, RendererDeclaration} from '../plugin-api.js'
import type {Extension} from '../plugins/extension.js'
import type {Plugins} from '../plugins/installed.js'
import {mimeTypeOf} from './blocks.js'

export type RendererExtension = Extension<RendererDeclaration>

const BUILT_IN: RendererExtension[] = [
  {declaration: {name: 'text', block: 'text', module: './text.js'}, load: () => import('./text.js')},
  {declaration: {name: 'image', block: 'image', module: './image.js'}, load: () => import('./image.js')},
  {declaration: {name: 'audio', block: 'audio', module: './audio.js'}, load: () => import('./audio.js')},
  {declaration: {name: 'resource', block: 'resource', module: './resource.js'}, load: () => import('./resource.js')},
  {declaration: {name: 'link', block: 'resource_link', module: './link.js'}, load: () => import('./link.js')},
  {
    declaration: {name: 'structured', block: 'structuredContent', module: './structured.js'},
    load: () => import('./structured.js'),
  },
]

/** Plugins come before built-ins. */
export function allRenderers(plugins: Plugins): RendererExtension[] {
  return [...plugins.renderers, ...BUILT_IN]
}

/** The renderers that claim the block, the most specific first. */
export function chooseRenderers(block: Block, plugins: Plugins): RendererExtension[] {
  const type = mimeTypeOf(block)?.split(';')[0]!.trim().toLowerCase()
  const claims = [type, type?.replace(/\/.*/, '/*')].filter(Boolean).concat('*/*')
  const claimants = allRenderers(plugins).filter(({declaration}) => declaration.block === block.type)
  return claims.flatMap((claim) =>
    claimants.filter(({declaration}) => (declaration.mimeType?.toLowerCase() ?? '*/*') === claim),
  )
}
