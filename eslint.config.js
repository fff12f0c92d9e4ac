import js from '@eslint/js'
import {createNodeResolver, importX} from 'eslint-plugin-import-x'
import globals from 'globals'
import typescript from 'typescript-eslint'

import {layers} from './scripts/lint/layers.js'

const OCLIF = {group: ['@oclif/*'], allowTypeImports: true, message: 'Only commands/ and cli/ know oclif.'}
const SDK = {
  group: ['@modelcontextprotocol/*'],
  allowTypeImports: true,
  message: 'Only mcp/, auth/, check/, skills/ and demo/ know the SDK.',
}
const SYSTEM = {
  regex: '^(cross-spawn|node:(child_process|https?|http2|net|tls))$',
  message: 'A built-in transport reaches processes and the network as a plugin does, through its context.',
}

const restrict = (files, ...patterns) => ({
  files,
  rules: {'@typescript-eslint/no-restricted-imports': ['error', {patterns}]},
})

export default typescript.config(
  {ignores: ['**/dist', '.cache']},
  js.configs.recommended,
  {languageOptions: {globals: globals.node}},
  {files: ['bin/*.js'], languageOptions: {sourceType: 'commonjs'}},
  {files: ['test/**'], languageOptions: {globals: globals.mocha}},
  {files: ['examples/**/*.ts', 'test/**/*.ts'], extends: [typescript.configs.recommended]},
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: {parserOptions: {projectService: true}},
    plugins: {'import-x': importX, mcpcli: {rules: {layers}}},
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createNodeResolver({extensionAlias: {'.js': ['.ts', '.js']}})],
    },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', {allowExpressions: true}],
      '@typescript-eslint/no-unused-vars': ['error', {ignoreRestSiblings: true, argsIgnorePattern: '^_'}],
      'import-x/no-cycle': ['error', {ignoreExternal: true}],
      'mcpcli/layers': 'error',
      'no-console': 'error',
      'no-restricted-properties': [
        'error',
        ...['argv', 'cwd', 'env', 'exit', 'stderr', 'stdin', 'stdout'].map((property) => ({
          object: 'process',
          property,
          message: 'Use the context: one process may serve several callers.',
        })),
      ],
    },
  },
  restrict(['src/**/*.ts'], OCLIF, SDK),
  restrict(['src/{mcp,auth,check,demo,skills}/**'], OCLIF),
  restrict(['src/transports/built-in/**'], OCLIF, SDK, SYSTEM),
  restrict(['src/{commands,cli}/**', 'src/main.ts'], SDK),
  {files: ['src/index.ts', 'src/launcher/**', 'src/**/process-*.ts'], rules: {'no-restricted-properties': 'off'}},
)
