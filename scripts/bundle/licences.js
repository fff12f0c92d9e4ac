import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'

/** The licence of each package that the bundled files come from. */
export function licenceNotices(files) {
  const folders = new Set(files.map((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0]).filter(Boolean))
  const notices = [...folders].sort().map((folder) => {
    const {license, name, version} = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry))
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`
  })
  return notices.join(`\n${'-'.repeat(80)}\n`)
}
