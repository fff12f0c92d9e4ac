// Facts about this installation.
import {join} from 'node:path'

import manifest from '../package.json' with {type: 'json'}

export const VERSION = manifest.version

// This file and the bundles that hold it all lie one level below the root.
export const ROOT = join(import.meta.dirname, '..')

export const EXECUTABLE = join(ROOT, 'bin', 'run.js')
