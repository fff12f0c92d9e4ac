import assert from 'node:assert/strict'
import {relative} from 'node:path'

import {withImports} from '../../src/keep-alive/imports.ts'
import {scenario} from '../support/sandbox.js'

/** Writes the files, and names those that the first one leads to. */
function reached(box, files) {
  const [first] = Object.entries(files).map(([name, text]) => box.write(name, text))
  return withImports([first]).map((path) => relative(box.cwd, path))
}

describe('the code of a kept server', () => {
  scenario('is what a JavaScript or TypeScript file imports, but no data or package', async (box) => {
    const code = {
      'server.ts': `import {a} from './a.js'\nimport 'zod'\nimport './node_modules/x/gone.js'\nrequire('./state.json')`,
      'a.ts': `export * from "./lib"\nawait import('./server.ts')`,
      'lib/index.js': `require('../b')`,
      'b.js': '',
    }
    assert.deepEqual(reached(box, {...code, 'state.json': '{}', 'unused.js': ''}), Object.keys(code))
  })

  scenario('is what a Python script imports from its folder', async (box) => {
    const code = {
      'server.py': 'import os, db as d\r\nfrom tools import (\n  files,\n  NAME,\n)\n',
      'db.py': 'import server',
      'tools/__init__.py': '',
      'tools/files.py': 'def f():\n    from .paths import clean',
      'tools/paths.py': '',
    }
    assert.deepEqual(reached(box, {...code, 'unused.py': ''}), Object.keys(code))
  })
})
