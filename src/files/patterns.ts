import {IS_WINDOWS} from '../environment.js'

/** On Windows no shell expands `*` and `?`, and no file's name can hold them. A pattern that matches nothing stays. */
export async function expandPatterns(paths: string[], cwd: string): Promise<string[]> {
  const isPattern = (path: string): boolean => IS_WINDOWS && /[*?]/.test(path)
  if (!paths.some(isPattern)) return paths
  const {convertPathToPattern, globSync} = await import('tinyglobby')
  const options = {caseSensitiveMatch: false, cwd, expandDirectories: false}
  return paths.flatMap((path) => {
    const found = isPattern(path) ? globSync(convertPathToPattern(path), options).sort() : []
    return found.length > 0 ? found : path
  })
}
