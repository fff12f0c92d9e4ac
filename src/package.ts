// Facts about this installation.
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'

import manifest from '../package.json' with {type: 'json'}

export const VERSION = manifest.version

// This file and the bundles that hold it all lie one level below the root.
export const ROOT = fileURLToPath(new URL('..', import.meta.url))

export const EXECUTABLE = join(ROOT, 'bin', 'run.js')
