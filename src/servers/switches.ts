// Lists the entries of files, each with what turns it or its tools off from elsewhere.
import type {Invocation} from '../environment.js'
import {asObject, stringsIn} from '../json/values.js'
import {type ConfigFile, type Entry, readIfThere, valueAt} from './config-file.js'
import type {Switch} from './dialect.js'
import {projectFolders} from './project.js'

type SwitchTest = {isOff(name: string): boolean; path: string}

/** In the order of the files, and only those of the `wanted` name if one is given. */
export async function entriesOf(caller: Invocation, files: ConfigFile[], wanted?: string): Promise<Entry[]> {
  const lists = files.map(async (file) => {
    const names = wanted === undefined ? [...file.servers.keys()] : [wanted].filter((name) => file.servers.has(name))
    if (names.length === 0) return []
    // An editor's switches reach across its files.
    const siblings = files.filter(({dialect, plugin}) => dialect.name === file.dialect.name && !plugin)
    const tests = await switchTests(caller, file, siblings)
    const tools = file.dialect.toolSwitches && (await import('./tool-switches.js'))
    return names.map((name) => ({
      file,
      name,
      raw: file.servers.get(name),
      toolSwitches: tools ? tools.toolSwitchesFor(name, siblings) : undefined,
      turnedOffIn: file.plugin?.turnedOffIn ?? tests.find((test) => test.isOff(name))?.path,
    }))
  })
  return (await Promise.all(lists)).flat()
}

async function switchTests({cwd, env}: Invocation, file: ConfigFile, siblings: ConfigFile[]): Promise<SwitchTest[]> {
  const tests: SwitchTest[] = []
  for (const rule of file.dialect.switches ?? []) {
    if (rule.isForProjectFiles && file.scope !== 'project') continue
    const paths = rule.files?.({env, folders: [...new Set([...projectFolders(cwd), file.root ?? cwd])]})
    const read = (path: string): Promise<ConfigFile> =>
      readIfThere({dialect: {...file.dialect, sections: []}, path, prefixes: []})
    for (const holder of paths ? await Promise.all(paths.map(read)) : siblings)
      tests.push({isOff: testOf(rule, holder), path: holder.path})
  }
  return tests
}

function testOf({at, form, ignoresCase}: Switch, {document, fault, text}: ConfigFile): (name: string) => boolean {
  const fold = (name: string): string => (ignoresCase ? name.toLowerCase() : name)
  if (fault) {
    // A typo elsewhere in the file must not turn a server back on.
    const list = form === 'table' ? text : new RegExp(`"${at.at(-1)}"\\s*:\\s*\\[[^\\]]*`).exec(text)?.[0]
    return (name) => form !== 'on' && fold(list ?? '').includes(fold(JSON.stringify(name)))
  }
  const value = valueAt(document, at)
  const isOffInTable = ([name, state]: [string, unknown]): string[] => (asObject(state).enabled === false ? [name] : [])
  const listed = form === 'table' ? Object.entries(asObject(value)).flatMap(isOffInTable) : stringsIn(value)
  const names = new Set(listed.map(fold))
  return (name) => (form === 'on' ? names.size > 0 && !names.has(fold(name)) : names.has(fold(name)))
}
