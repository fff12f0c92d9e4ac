#!/usr/bin/env node
require('../dist/launcher.cjs').launch(process.argv.slice(2))
