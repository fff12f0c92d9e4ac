// Writes src/commands.ts from the files in src/commands.
import {readdirSync, writeFileSync} from 'node:fs'

const rows = readdirSync('src/commands', {recursive: true})
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll('\\', '/').slice(0, -'.ts'.length))
  .map((path) => [path.replace(/\/index$/, '').replaceAll('/', ':'), path])
  .sort(([a], [b]) => (a < b ? -1 : 1))
  .map(([id, path]) => `  ${/\W/.test(id) ? `'${id}'` : id}: () => import('./commands/${path}.js'),`)

writeFileSync(
  'src/commands.ts',
  `// Every command of mcpcli, loaded only when it runs. \`npm run generate\` writes this file.
import type {CommandTable} from './cli/dispatch.js'

export const COMMANDS: CommandTable = {
${rows.join('\n')}
}
`,
)
