// The files of a server's own code, so that an edit to any of them replaces its kept copy. Packages are left out.
import {readFileSync, realpathSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'

import {languageOf} from '../files/scripts.js'
import {isFile, statsOf} from '../files/stats.js'

// Each file is looked at again for every command.
const MOST_FILES = 300
// A larger one is a bundle.
const MOST_BYTES = 512 * 1024
const INSTALLED = /[/\\](?:node_modules|site-packages)[/\\]/
const RELATIVE_IMPORT = /\b(?:from|import|require)[ (]{0,3}['"](\.\.?(?:\/[^'"\n]*)?)['"]/g
const PYTHON_IMPORT = /^[ \t]*(?:from +(\.*)([\w.]*) +)?import +(\([^()]*\)|.*)/gm

/** These files, and those that they import by a path that is written out. */
export function withImports(files: string[]): string[] {
  const found = new Set(files)
  const roots = files.filter((file) => languageOf(file) === 'python').map((file) => dirname(file))
  // A set's loop also visits what is added on the way.
  for (const file of found) for (const path of importsOf(file, roots)) if (found.size < MOST_FILES) found.add(path)
  return [...found]
}

function importsOf(file: string, roots: string[]): string[] {
  const language = languageOf(file)
  const isFollowed = language === 'python' || language === 'javascript' || language === 'typescript'
  if (!isFollowed || !isFile(file) || statsOf(file)!.size > MOST_BYTES) return []
  try {
    const real = realpathSync(file)
    if (INSTALLED.test(real)) return []
    const [text, folder] = [readFileSync(real, 'utf8'), dirname(real)]
    return language === 'python' ? pythonImports(text, folder, roots) : javaScriptImports(text, folder)
  } catch {
    // The server will say so itself.
    return []
  }
}

/** Only code counts: a server may require a JSON file that it also writes. */
function javaScriptImports(text: string, folder: string): string[] {
  return [...text.matchAll(RELATIVE_IMPORT)].flatMap(([, specifier]) => {
    const path = resolve(folder, specifier!)
    const guesses = [
      path,
      path.replace(/js$/, 'ts'),
      ...['.js', '.ts', '/index.js', '/index.ts'].map((end) => resolve(path + end)),
    ]
    return guesses.find((guess) => languageOf(guess) && isFile(guess)) ?? []
  })
}

/** `roots` are the folders of the scripts, where Python looks first. An imported name may be a module too. */
function pythonImports(text: string, folder: string, roots: string[]): string[] {
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, dots = '', from = '', names]) => {
    const bases = dots ? [resolve(folder, '../'.repeat(dots.length - 1))] : roots
    const modules = names!
      .split(',')
      .map((name) => `${from}.${/[\w.]+/.exec(name)?.[0] ?? ''}`.split('.').filter(Boolean))
    const withParents = modules.flatMap((parts) => parts.map((_, index) => join(...parts.slice(0, index + 1))))
    const paths = bases.flatMap((base) => [...new Set(withParents)].map((module) => join(base, module)))
    return paths.flatMap((path) => [`${path}.py`, join(path, '__init__.py')]).filter(isFile)
  })
}
