// npm runs this after an install in a clone, before packing, and for an install from git.
import {execFileSync} from 'node:child_process'
import {existsSync} from 'node:fs'

// A global install from git gets here without the development dependencies.
if (!existsSync('node_modules/esbuild'))
  execFileSync(
    process.execPath,
    [process.env.npm_execpath, 'ci', '--global=false', '--ignore-scripts', '--include=dev'],
    {stdio: ['ignore', 2, 2]},
  )
await import('./build.js')
