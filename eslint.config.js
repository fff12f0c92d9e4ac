import js from '@eslint/js'
import globals from 'globals'
import typescript from 'typescript-eslint'

const OCLIF = {group: ['@oclif/*'], allowTypeImports: true, message: 'Only commands/ and cli/ know oclif.'}
const SDK = {
  group: ['@modelcontextprotocol/*'],
  allowTypeImports: true,
  message: 'Only mcp/, auth/, check/, skills/ and demo/ know the SDK.',
}
const COMMANDS = {
  regex: '^(\\.\\./)+(commands|cli)/',
  allowTypeImports: true,
  message: 'Imports point from commands to features, never back.',
}
const FEATURES = {
  regex: '^\\.\\./(?!json/|files/|text/)[^/]+/',
  allowTypeImports: true,
  message: 'This folder lies below the features.',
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
  {files: ['examples/**/*.ts'], extends: [typescript.configs.recommended]},
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: {parserOptions: {projectService: true}},
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', {allowExpressions: true}],
      '@typescript-eslint/no-unused-vars': ['error', {ignoreRestSiblings: true, argsIgnorePattern: '^_'}],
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
  restrict(['src/**/*.ts'], OCLIF, SDK, COMMANDS),
  restrict(['src/{mcp,auth,check,demo,skills}/**'], OCLIF, COMMANDS),
  restrict(['src/{terminal,json,files}/**'], OCLIF, SDK, FEATURES),
  restrict(['src/{commands,cli}/**', 'src/main.ts'], SDK),
  {files: ['src/index.ts', 'src/launcher/**', 'src/**/process-*.ts'], rules: {'no-restricted-properties': 'off'}},
)
