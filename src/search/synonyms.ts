// Words that stand for one another in the names of tools, whatever a server is about.
import {stemmer} from 'stemmer'

const GROUPS = [
  'create add new make',
  'delete remove erase drop',
  'update edit modify change',
  'get read fetch retrieve show',
  'list show enumerate',
  'search find query lookup',
  'write save store',
  'run execute',
  'start launch begin',
  'stop kill terminate cancel',
  'send post',
  'move rename',
  'copy duplicate clone',
  'diff compare difference',
  'directory folder',
  'image picture photo',
  'email mail',
  'url link',
  'website webpage site',
  'issue ticket bug',
]
  .map((line) => line.split(' '))
  .map((words) => ({stems: words.map(stemmer), words}))

/** Abbreviations that are too short for `findMatches` to guess. */
export const ABBREVIATIONS = new Map(
  Object.entries({
    db: 'database',
    js: 'javascript',
    k8s: 'kubernetes',
    mr: 'merge request',
    ns: 'namespace',
    pr: 'pull request',
    prs: 'pull requests',
  }),
)

export function synonymsOf(stem: string): string[] {
  return GROUPS.flatMap(({stems, words}) => (stems.includes(stem) ? words : []))
}
