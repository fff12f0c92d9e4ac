// Builds what the executable runs: the launcher, and the chunks that it loads as a command needs them.
import {createHash} from 'node:crypto'

import {build, transform} from 'esbuild'

import {buildModules, IMPORT_CALL} from './modules.js'

const OWN_URL = 'var ownUrl=require("node:url").pathToFileURL(__filename).href;'
const LARGE_CHUNK_BYTES = 80_000
const NATIVE_IMPORT = 'native-import.cjs'
// A patch's way to have a CommonJS module split off and still get it at once, as only the launcher's chunks allow.
const IMPORT_NOW = /\bimportNow\(import\("\.\/([\w.-]+)"\)\.then\(.*?\}\)\)\)/g

const nativeImportStaysOut = {
  name: 'native-import-stays-out',
  setup: (build) =>
    build.onResolve({filter: /\/native-import(?:\.js)?$/}, () => ({external: true, path: `./${NATIVE_IMPORT}`})),
}

/** Resolves to the files for dist/, and the paths of all that went into them. */
export async function buildExecutable(options) {
  const {inputs, modules} = await buildModules({
    ...options,
    define: {'import.meta.dirname': '__dirname', 'import.meta.url': 'ownUrl'},
    entryPoints: ['src/main.ts'],
    // oclif looks for the first three. The last two serve only `demo --port`, and would double the demo's size.
    external: [
      'typescript',
      'ts-node',
      'tsx',
      '@modelcontextprotocol/sdk/server/sse.js',
      '@modelcontextprotocol/sdk/server/streamableHttp.js',
    ],
    plugins: [...options.plugins, nativeImportStaysOut],
  })
  // A chunk's id is its place in this list.
  const names = [...new Set(['main.js', ...Object.keys(modules)])]
  const functions = await Promise.all(names.map((name) => toFunction(modules[name], names, options)))
  const large = functions.flatMap((source, index) => (source.length > LARGE_CHUNK_BYTES ? index : []))
  const id = createHash('sha256').update(functions.join()).digest('hex').slice(0, 12)

  const script = async (entry, more) => {
    const {minify, platform, target} = options
    const settings = {bundle: true, format: 'cjs', minify, platform, target, write: false}
    return (await build({...settings, entryPoints: [entry], ...more})).outputFiles[0].text
  }
  const files = {
    'bundle.js': functions.join('\n// chunk\n'),
    [NATIVE_IMPORT]: await script('src/plugins/native-import.ts'),
    'commands.js': `import launcher from './launcher.cjs'
export default await (await launcher.loadBundle('help')).bundle.loadCommands()
`,
    'launcher.cjs': await script('src/launcher/launch.ts', {
      banner: {js: '"use strict";'},
      define: {
        'import.meta.dirname': '__dirname',
        MCPCLI_BUILD: JSON.stringify(id),
        MCPCLI_LARGE_CHUNKS: JSON.stringify(large),
      },
    }),
  }
  return {files, inputs}
}

/** Turns an ES module of esbuild's making into a `Chunk` of src/launcher/chunks.ts, which a code cache can hold. */
async function toFunction(module, names, {minify, platform, target}) {
  // Left to itself, esbuild would define each export twice, with helpers of which every chunk would get a copy.
  const getters = (list) =>
    list.split(',').map((item) => {
      const [local, name = local] = item.trim().split(' as ')
      return `get ${name}(){return ${local}}`
    })
  const body = module
    .replace(/\bexport ?\{([\w$,\s]+)\};\s*$/, (_, list) => `;chunkExports={${getters(list)}}`)
    .replace(/\bexport default ([\w$]+\(\));\s*$/, ';chunkExports={default:$1}')
    .replace(IMPORT_NOW, (_, file) => `requireChunk(${names.indexOf(file)}).default`)
    .replace(IMPORT_CALL, (call, file) => (names.includes(file) ? `importChunk(${names.indexOf(file)})` : call))
  const {code} = await transform(body, {format: 'cjs', minify, platform, supported: {'dynamic-import': false}, target})
  const linked = code
    .replace(/\brequire\("\.\/([\w.-]+)"\)/g, (call, file) =>
      names.includes(file) ? `requireChunk(${names.indexOf(file)})` : call,
    )
    // The launcher reads Latin-1, the fastest way, and esbuild leaves regular expressions unescaped.
    .replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  const parameters = 'require,requireChunk,importChunk,__filename,__dirname'
  const ownUrl = /\bownUrl\b/.test(linked) ? OWN_URL : ''
  return `(function(${parameters}){"use strict";${ownUrl}var chunkExports={};${linked}return chunkExports})`
}
