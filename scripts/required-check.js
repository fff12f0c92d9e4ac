// Writes src/schema/required-check.ts: Ajv's check of `required`, compiled ahead of time.
// Loading Ajv and compiling that check would take a fourteenth of every call's time.
import {writeFileSync} from 'node:fs'

import Ajv from 'ajv'
import standaloneCode from 'ajv/dist/standalone/index.js'
import {format, resolveConfig} from 'prettier'

const PATH = 'src/schema/required-check.ts'

const code = {esm: true, source: true}
const ajv = new Ajv({$data: true, allErrors: true, code, messages: false, ownProperties: true, strict: false})
const check = ajv.compile({properties: {object: {required: {$data: '1/names'}}}})
const text = `// Ajv's check that \`object\` has each of \`names\`. \`npm run generate\` writes this file.
/* eslint-disable */
// @ts-nocheck
${standaloneCode(ajv, check)}`
writeFileSync(PATH, await format(text, {...(await resolveConfig(PATH)), filepath: PATH}))
