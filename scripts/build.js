// Builds dist/: the executable's code, the library, and the licences of what is bundled into them.
import {mkdirSync, readdirSync, renameSync, rmSync, writeFileSync} from 'node:fs'

import {buildExecutable} from './bundle/executable.js'
import {buildLibrary} from './bundle/library.js'
import {licenceNotices} from './bundle/licences.js'
import {PATCHES} from './bundle/patches.js'
import {applyPatches, patchedFiles} from './bundle/patching.js'

const options = {
  alias: {'mcpcli/patch-helpers': './scripts/bundle/patch-helpers.cjs'},
  legalComments: 'none',
  mainFields: ['module', 'main'],
  minify: !process.env.MCPCLI_READABLE_BUILD,
  platform: 'node',
  plugins: [patchedFiles(applyPatches(PATCHES))],
  target: 'node20.19',
}

const [library, executable] = await Promise.all([buildLibrary(options, 'src/index.ts'), buildExecutable(options)])
const files = {
  ...library.files,
  ...executable.files,
  'THIRD-PARTY-LICENSES.txt': licenceNotices([...library.inputs, ...executable.inputs]),
}

mkdirSync('dist', {recursive: true})
for (const [name, text] of Object.entries(files)) {
  // A command that is running, in a test for example, must never see half a file.
  writeFileSync(`dist/.${name}`, text)
  renameSync(`dist/.${name}`, `dist/${name}`)
}
for (const name of readdirSync('dist')) if (!Object.hasOwn(files, name)) rmSync(`dist/${name}`, {recursive: true})
