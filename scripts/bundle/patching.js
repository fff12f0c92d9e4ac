import {existsSync, readFileSync, realpathSync} from 'node:fs'
import {join} from 'node:path'

/** The patched text of each file, by its real path. Throws unless every patch matches as often as it says. */
export function applyPatches(patches, modules = 'node_modules') {
  const texts = new Map()
  for (const [file, expected, pattern, replacement] of patches) {
    const refuse = (found) => new Error(`The patch ${pattern} for ${file} ${found}. See scripts/bundle/patches.js.`)
    if (!existsSync(join(modules, file))) throw refuse('finds no such file')
    const path = realpathSync(join(modules, file))
    const text = texts.get(path) ?? readFileSync(path, 'utf8')
    const count = text.match(pattern)?.length ?? 0
    if (count !== expected) throw refuse(`must match ${expected} places, and matches ${count}`)
    texts.set(path, text.replace(pattern, replacement))
  }
  return texts
}

/** An esbuild plugin that bundles these texts in place of their files. */
export function patchedFiles(texts) {
  const load = ({path}) => (texts.has(path) ? {contents: texts.get(path)} : undefined)
  return {name: 'patched-files', setup: (build) => build.onLoad({filter: /\.m?js$/}, load)}
}
