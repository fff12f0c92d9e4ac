// Changes to dependencies as they are bundled. Nearly all only put off work until something needs it.
// Each is [file in node_modules, how many places must match, pattern, replacement].

const OCLIF = '@oclif/core/lib'
const CLIENT = '@modelcontextprotocol/client/dist'

export const PATCHES = [
  // A script from the code cache cannot import(), and oclif loads plugins that way.
  [`${OCLIF}/module-loader.js`, 3, /await import\(/g, 'await require("mcpcli/native-import").nativeImport('],

  // oclif's command, flags and parser import all of its config, help and error handling, which a call never uses.
  // Its config in turn imports what only help needs, and the other way round.
  ...Object.entries({
    'args.js': 3,
    'command.js': 12,
    'config/config.js': 21,
    'config/plugin-loader.js': 7,
    'config/plugin.js': 15,
    'config/ts-path.js': 10,
    'errors/error.js': 4,
    'errors/errors/cli.js': 7,
    'errors/errors/pretty-print.js': 4,
    'errors/handle.js': 7,
    'errors/warn.js': 4,
    'flags.js': 4,
    'help/index.js': 14,
    'main.js': 8,
    'parser/errors.js': 5,
    'parser/help.js': 2,
    'parser/parse.js': 6,
    'parser/validate.js': 2,
    'util/fs.js': 3,
    'ux/index.js': 8,
  }).map(([file, count]) => [
    `${OCLIF}/${file}`,
    count,
    /^const (\w+_\d+|Errors|Parser) = ((?:__import\w+\()?require\(.*\));$/gm,
    'const $1 = onFirstUse(() => $2);',
  ]),

  // The SDK builds some 200 zod schemas as it loads, and a call uses a dozen.
  ...Object.entries({
    'core/dist/auth-BAmDOPGT.mjs': 14,
    'core/dist/schemas-BYQFHtSy.mjs': 170,
    'sdk/dist/esm/types.js': 159,
  }).map(([file, count]) => [
    `@modelcontextprotocol/${file}`,
    count,
    /^(export )?const (\w+Schema) = ([^]*?);\n(?![ \t})\]])/gm,
    '$1let $2 = onFirstUse(() => $2 = $3);\n',
  ]),

  // These load Web Crypto, web streams and a second Ajv, for OAuth, HTTP and a check that mcpcli does itself.
  lateImport(`${CLIENT}/public-CN4qhfnu.mjs`, 'pkceChallenge'),
  lateImport(`${CLIENT}/index.mjs`, 'EventSourceParserStream'),
  lateImport(`${CLIENT}/shimsNode.mjs`, 'AjvJsonSchemaValidator'),

  // One would load Node's fetch and the other ICU. The class is known by its name anyway, and headers sort by byte.
  ['headers-polyfill/lib/index.mjs', 1, / \|\| typeof globalThis.Headers .*?Headers\)/g, ')'],
  ['headers-polyfill/lib/index.mjs', 1, /\.sort\(\(a, b\) => a\.localeCompare\(b\)\)/g, '.sort()'],

  // zod keeps its settings in globals, which the library would share with the program that imports it.
  ['zod/v4/core/core.js', 3, /\bglobalThis\b/g, 'privateGlobals'],
  ['zod/v4/core/registries.js', 2, /\bglobalThis\b/g, 'privateGlobals'],
]

/** Loads an imported function or class when it is first called. */
function lateImport(file, name) {
  const statement = new RegExp(`^import (?:(${name})|\\{ (?:(\\w+) as )?${name} \\}) from (".*");$`, 'gm')
  const replace = (_, isDefault, exported = name, source) => {
    const real = `require(${source}).${isDefault ? 'default' : exported}`
    return `function ${name}(...args) { return new.target ? new (${real})(...args) : ${real}(...args) }`
  }
  return [file, 1, statement, replace]
}
