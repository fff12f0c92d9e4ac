// Changes to dependencies as they are bundled. Nearly all only put off work until something needs it.
// Each is [file in node_modules, how many places must match, pattern, replacement].

const OCLIF = '@oclif/core/lib'
const CLIENT = '@modelcontextprotocol/client/dist'
const HELPERS = 'require("mcpcli/patch-helpers")'
const OWN_MODULE = /require\(("\.[^"]*(?<!\.json)")\)/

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
    (_, name, load) =>
      `const ${name} = ${HELPERS}.onFirstUse(() => ${load.replace(OWN_MODULE, 'importNow(import($1))')});`,
  ]),

  // Each command would load the package `debug`, and ours never write to it.
  [
    `${OCLIF}/command.js`,
    1,
    /this\.debug = (\(0, logger_1\.makeDebug\)\(.*\));/g,
    'this.debug = (...args) => $1(...args);',
  ],
  // Setting up stdout can wait until there is a result. terminal/process-caller.ts handles its errors.
  [`${OCLIF}/command.js`, 1, /^process\.stdout\.on\('error', [^]*?^\}\);$/gm, ''],

  // The SDK builds some 200 zod schemas as it loads, and a call uses a dozen.
  ...Object.entries({
    'core/dist/auth-BAmDOPGT.mjs': 14,
    'core/dist/schemas-BYQFHtSy.mjs': 170,
    'sdk/dist/esm/types.js': 159,
  }).map(([file, count]) => [
    `@modelcontextprotocol/${file}`,
    count,
    /^(export )?const (\w+Schema) = ([^]*?);\n(?![ \t})\]])/gm,
    `$1let $2 = ${HELPERS}.onFirstUse(() => $2 = $3);\n`,
  ]),

  // These load Web Crypto and web streams, for OAuth and for the SDK's own HTTP transport.
  lateImport(`${CLIENT}/public-CN4qhfnu.mjs`, 'pkceChallenge'),
  lateImport(`${CLIENT}/index.mjs`, 'EventSourceParserStream'),

  // The SDK's default validator is a second copy of Ajv. mcpcli always gives the client its own.
  [`${CLIENT}/shimsNode.mjs`, 1, /^import \{ \w+ as (AjvJsonSchemaValidator) \} from .*$/gm, 'class $1 {}'],

  // Its 1,200 indents are only for writing JSON.
  [
    'jsonc-parser/lib/esm/impl/string-intern.js',
    1,
    /^export const (cachedBreakLinesWithSpaces) = (\{[^]*?^\});/gm,
    `export const $1 = ${HELPERS}.onFirstUse(() => ($2));`,
  ],

  // zod keeps its settings in globals, which the library would share with the program that imports it.
  ['zod/v4/core/core.js', 3, /\bglobalThis\b/g, `${HELPERS}.privateGlobals`],
  ['zod/v4/core/registries.js', 2, /\bglobalThis\b/g, `${HELPERS}.privateGlobals`],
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
