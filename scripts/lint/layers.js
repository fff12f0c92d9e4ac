// An ESLint rule: imports point down the list of layers, so there is no cycle between folders.
// It sees imports of types and `import()` too.
import {dirname, relative, resolve, sep} from 'node:path'

/** The folders and files of src/, from the top. Those on one line do not import each other. */
const LAYERS = [
  'launcher',
  'main',
  'commands.ts',
  'commands',
  'cli',
  'index',
  'shell transcripts',
  'batch check completion demo diff library search serve skills',
  'detached',
  'explore keep-alive recording',
  'interaction',
  'arguments lists renderers',
  'servers',
  'auth',
  'mcp transports',
  'http plugins schema',
  'terminal',
  'files',
  'text',
  'json',
  'error-json limits',
  'errors now package waiting',
  'environment library-api plugin-api',
].map((line) => line.split(' '))

const BASICS = ['environment', 'files', 'json', 'limits', 'now', 'plugin-api', 'text', 'waiting']
/** The only parts that these may import. */
const ONLY = {
  mcp: [...BASICS, 'errors', 'package', 'schema'],
  'transports/built-in': BASICS,
}
/** They say what they have to say through a handler, since a program that uses the library has no terminal. */
const WITHOUT_TERMINAL = ['http', 'library', 'schema', 'servers', 'transports']

const SOURCE = resolve(import.meta.dirname, '../../src')

function partOf(path) {
  const [first, second] = relative(SOURCE, path).split(sep)
  if (first === 'transports' && second === 'built-in') return 'transports/built-in'
  return /^commands\.[jt]s$/.test(first) ? 'commands.ts' : first.replace(/\.[jt]s$/, '')
}

const depthOf = (part) => LAYERS.findIndex((layer) => layer.includes(part.split('/')[0]))

/** Undefined for an import that is allowed. */
export function faultOf(from, to) {
  if (from === to || to === '..' || (from === 'transports' && to === 'transports/built-in')) return undefined
  const unplaced = [from, to].find((part) => depthOf(part) === -1)
  if (unplaced) return `${unplaced} has no place in scripts/lint/layers.js.`
  if (ONLY[from] && !ONLY[from].includes(to)) return `${from} may import only ${ONLY[from].join(', ')}.`
  if (to === 'terminal' && WITHOUT_TERMINAL.includes(from)) return `${from} knows no terminal.`
  return depthOf(to) > depthOf(from) ? undefined : `${to} does not lie below ${from}.`
}

export const layers = {
  create(context) {
    const check = ({source}) => {
      if (typeof source?.value !== 'string' || !source.value.startsWith('.')) return
      const message = faultOf(partOf(context.filename), partOf(resolve(dirname(context.filename), source.value)))
      if (message) context.report({message, node: source})
    }
    const nodes = [
      'ExportAllDeclaration',
      'ExportNamedDeclaration',
      'ImportDeclaration',
      'ImportExpression',
      'TSImportType',
    ]
    return Object.fromEntries(nodes.map((node) => [node, check]))
  },
}
