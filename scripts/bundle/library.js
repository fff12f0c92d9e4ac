// Builds what `import … from 'mcpcli'` gets: ES modules that load as they are needed, and their types.
import {readFileSync} from 'node:fs'
import {basename, dirname, join} from 'node:path'

import {buildModules} from './modules.js'

// For the dependencies that are CommonJS.
const REQUIRE = 'import{createRequire as makeRequire}from"node:module";const require=makeRequire(import.meta.url);'

/** Resolves to the files for dist/, and the paths of all that went into them. */
export async function buildLibrary(options, entry) {
  const {inputs, modules} = await buildModules({
    ...options,
    banner: {js: REQUIRE},
    define: {__dirname: 'import.meta.dirname', __filename: 'import.meta.filename'},
    chunkNames: 'library-[hash]',
    entryPoints: {index: entry},
  })
  return {files: {...modules, ...(await declarations(entry))}, inputs}
}

/** The entry's types, and those of the files beside it that they name. Users have none of our other types. */
async function declarations(entry) {
  const {default: ts} = await import('typescript')
  const files = {}
  const names = new Set([basename(entry, '.ts')])
  for (const name of names) {
    const fileName = join(dirname(entry), `${name}.ts`)
    const {diagnostics, outputText} = ts.transpileDeclaration(readFileSync(fileName, 'utf8'), {fileName})
    if (diagnostics.length > 0)
      throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, '\n')}`)
    for (const {fileName: imported} of ts.preProcessFile(outputText).importedFiles) {
      const sibling = /^\.\/([\w-]+)\.js$/.exec(imported)?.[1]
      if (!sibling) throw new Error(`The published types of ${fileName} cannot depend on ${imported}.`)
      names.add(sibling)
    }
    files[`${name}.d.ts`] = outputText
  }
  return files
}
