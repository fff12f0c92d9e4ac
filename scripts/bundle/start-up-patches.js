// Changes to modules as they are bundled. None alters what the code does, only when it does it.
import {readFileSync} from 'node:fs'

/** Each is the files that it applies to, and the change. A change that finds nothing to do fails the build. */
const PATCHES = [
  // A script from the code cache cannot import(), so the launcher passes in a function that can.
  [
    /@oclif\/core\/lib\/module-loader\.js$|src\/plugins\/installed\.ts$/,
    (code) => code.replaceAll('await import(', 'await nativeImport('),
  ],
  // oclif's command, flags and parser import all of its config, help and error handling, which a call never uses.
  [
    /@oclif\/core\/lib\/.*\.js$/,
    (code) =>
      code.replace(
        /^const (\w+_\d+|Errors|Parser) = ((?:__import\w+\()?require\(.*\));$/gm,
        'const $1 = onFirstUse(() => $2);',
      ),
  ],
  // The SDK builds some 200 zod schemas as it loads, and a call uses a dozen.
  [
    /@modelcontextprotocol\/(?:core\/dist\/[\w-]+\.mjs|client\/dist\/src-[\w-]+\.mjs|sdk\/dist\/esm\/(?:types|shared\/auth)\.js)$/,
    (code) =>
      code.replace(
        /^(export )?const (\w+Schema) = ([^]*?);\n(?![ \t})\]])/gm,
        '$1let $2 = onFirstUse(() => $2 = $3);\n',
      ),
  ],
  // One would load Node's fetch and the other ICU. The class is known by its name anyway, and headers sort by byte.
  [/headers-polyfill\/lib\/index\.mjs$/, (code) => code.replace(/ \|\| typeof globalThis.Headers .*?Headers\)/, ')')],
  [/headers-polyfill\/lib\/index\.mjs$/, (code) => code.replace('.sort((a, b) => a.localeCompare(b))', '.sort()')],
  // These load Web Crypto, web streams and a second Ajv, for OAuth, HTTP and a check that mcpcli does itself.
  lateImport(/client\/dist\/public-\w+\.mjs$/, 'pkceChallenge'),
  lateImport(/client\/dist\/index\.mjs$/, 'EventSourceParserStream'),
  lateImport(/client\/dist\/shimsNode\.mjs$/, 'AjvJsonSchemaValidator'),
]

/** Loads an imported function or class when it is first called. */
function lateImport(files, name) {
  const statement = new RegExp(`^import (?:(${name})|\\{ (?:(\\w+) as )?${name} \\}) from (".*");$`, 'm')
  const replace = (_, isDefault, exported = name, source) => {
    const real = `require(${source}).${isDefault ? 'default' : exported}`
    return `function ${name}(...args) { return new.target ? new (${real})(...args) : ${real}(...args) }`
  }
  return [files, (code) => code.replace(statement, replace)]
}

export const startUpPatches = {
  name: 'start-up-patches',
  setup(build) {
    const used = new Set()
    build.onLoad({filter: /\.[cm]?[jt]s$/}, ({path}) => {
      const file = path.replaceAll('\\', '/')
      let contents = readFileSync(path, 'utf8')
      for (const patch of PATCHES.filter(([files]) => files.test(file))) {
        const patched = patch[1](contents, file)
        if (patched !== contents) used.add(patch)
        contents = patched
      }
      // Tells the launcher which parts a run has used, so that it knows when its code cache lacks one.
      const isOwn = file.endsWith('.ts')
      return {
        contents: isOwn ? `${contents}\nloadedModules.push(${hash(file.split('/src/').at(-1))})` : contents,
        loader: isOwn ? 'ts' : 'js',
      }
    })
    build.onEnd(() => ({
      errors: PATCHES.filter((patch) => !used.has(patch)).map(([files]) => ({
        text: `The patch for ${files} no longer applies`,
      })),
    }))
  },
}

function hash(text) {
  return [...text].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) % 999_983, 0)
}
