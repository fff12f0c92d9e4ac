// npm run bench [-- PART...]: times the installed package beside its peers. docs/performance.md has the method.
// A part is any other .js file in this folder. Its default export takes a workspace; see support/workspace.js.
import {readdirSync} from 'node:fs'
import {cpus} from 'node:os'

import {installed} from './support/install.js'
import {Workspace} from './support/workspace.js'

const known = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.js') && file !== 'run.js')
  .map((file) => file.slice(0, -'.js'.length))
const parts = process.argv.length > 2 ? process.argv.slice(2) : known
const unknown = parts.find((part) => !known.includes(part))
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are ${known.join(', ')}.`)
  process.exit(2)
}

console.log(`Node ${process.version} on ${cpus().length} × ${cpus()[0]?.model}`)
for (const part of parts) {
  const workspace = new Workspace()
  const startedAt = performance.now()
  try {
    await (await import(`./${part}.js`)).default(workspace)
  } finally {
    await workspace.dispose()
  }
  console.log(`  [${part} took ${Math.round((performance.now() - startedAt) / 1000)} s]`)
}
console.log(`\n${[...installed.values()].map(({label}) => label).join(', ')}`)
