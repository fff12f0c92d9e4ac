import {basename} from 'node:path'

import {build} from 'esbuild'

/**
 * Bundles into ES modules, split at each `import()` so that code is read only when it is reached.
 * Resolves to their texts by file name, and the paths of all that went into them.
 */
export async function buildModules(options) {
  const settings = {bundle: true, format: 'esm', metafile: true, outdir: 'dist', splitting: true, write: false}
  const {metafile, outputFiles} = await build({...settings, ...options})
  const commonJs = Object.entries(metafile.outputs)
    .filter(([, {entryPoint}]) => metafile.inputs[entryPoint]?.format === 'cjs')
    .map(([path]) => basename(path))
  // esbuild gives a CommonJS module only a default export here. Node gives it named ones too.
  const withNamedExports = (call, file) =>
    commonJs.includes(file) ? `${call}.then(({default:all})=>({...all,default:all}))` : call
  const modules = outputFiles.map(({path, text}) => [basename(path), text.replace(IMPORT_CALL, withNamedExports)])
  return {inputs: Object.keys(metafile.inputs), modules: Object.fromEntries(modules)}
}

/** How one of those modules loads another, whose file name is the group. */
export const IMPORT_CALL = /\bimport\("\.\/([\w.-]+)"\)/g
