#!/usr/bin/env node
// Runs the source with no build. Help, `demo` and --keep-alive still use the last build.
import('tsx/esm/api').then(async ({register}) => {
  register()
  const status = await (await import('../src/main.ts')).main(process.argv.slice(2))
  if (status !== undefined) process.exit(status)
})
