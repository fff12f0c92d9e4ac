// Builds dist/: the bundle, the launcher that loads it, and what oclif and plugin authors need.
import {createHash} from 'node:crypto'
import {copyFileSync, mkdirSync, renameSync, writeFileSync} from 'node:fs'

import {build} from 'esbuild'

import {licenceNotices} from './bundle/licences.js'
import {startUpPatches} from './bundle/start-up-patches.js'

const OWN_URL = 'var ownUrl=require("node:url").pathToFileURL(__filename).href;'
const WRAPPER = '(function(require,__filename,nativeImport,loadedModules){"use strict";'
const MODULE_SCOPE =
  'var module={exports:{}},exports=module.exports,__dirname=require("node:path").dirname(__filename);'

const common = {
  bundle: true,
  define: {'import.meta.url': 'ownUrl'},
  format: 'cjs',
  legalComments: 'none',
  minify: !process.env.MCPCLI_READABLE_BUILD,
  platform: 'node',
  target: 'node20.19',
  write: false,
}

function write(name, text) {
  // A command that is running, in a test for example, must never see half a file.
  writeFileSync(`dist/.${name}`, text)
  renameSync(`dist/.${name}`, `dist/${name}`)
}

const {metafile, outputFiles} = await build({
  ...common,
  banner: {js: WRAPPER + MODULE_SCOPE + OWN_URL},
  entryPoints: ['src/main.ts'],
  // oclif looks for the first three. The last two serve only `demo --port`, and would add a quarter to every start's reading.
  external: [
    'typescript',
    'ts-node',
    'tsx',
    '@modelcontextprotocol/sdk/server/sse.js',
    '@modelcontextprotocol/sdk/server/streamableHttp.js',
  ],
  footer: {js: 'return module.exports})'},
  inject: ['scripts/bundle/light-headers.js', 'scripts/bundle/on-first-use.js'],
  mainFields: ['module', 'main'],
  metafile: true,
  plugins: [startUpPatches],
  supported: {'dynamic-import': false},
})
// The launcher reads it as Latin-1, the fastest way, and esbuild leaves regular expressions unescaped.
const bundle = outputFiles[0].text.replace(
  /[\u0080-\uffff]/g,
  (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
)
const id = createHash('sha256').update(bundle).digest('hex').slice(0, 12)
const launcher = await build({
  ...common,
  banner: {js: `"use strict";${OWN_URL}`},
  define: {...common.define, MCPCLI_BUILD: JSON.stringify(id)},
  entryPoints: ['src/launcher/launch.ts'],
})

mkdirSync('dist', {recursive: true})
write('bundle.js', bundle)
write('launcher.cjs', launcher.outputFiles[0].text)
write(
  'commands.js',
  "import launcher from './launcher.cjs'\nexport default await (await launcher.loadBundle('help')).bundle.loadCommands()\n",
)
write('index.js', 'export {}\n')
write('THIRD-PARTY-LICENSES.txt', licenceNotices(Object.keys(metafile.inputs)))
copyFileSync('src/plugin-api.ts', 'dist/index.d.ts')
