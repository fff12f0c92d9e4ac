// Copies a configured entry into mcpcli's own config, if it can mean the same there.
import {CliError} from '../errors.js'
import {expandHome} from '../files/folders.js'
import {stringifyJson} from '../json/exact.js'
import type {JsonObject} from '../json/values.js'
import {commandLine} from '../text/command-line.js'
import {type CheckedEntry, checkEntry} from './check.js'
import type {Entry} from './config-file.js'
import {OWN} from './dialect.js'
import {runsLocally} from './server.js'
import {translate} from './translate.js'
import {requireTrust} from './trust.js'
import type {User} from './user.js'
import {workspaceValue} from './variables.js'

/** `path` is the file that the copy is for. */
export async function copyOf(user: User, entry: Entry, path: string): Promise<JsonObject> {
  const {file} = entry
  const checked = await checkEntry(user, entry)
  if (file.needsTrust) await requireTrust(user, checked, true)

  const {inheritance, settings} = checked
  const {root} = file
  // A project's entry runs in its project, and so does the copy.
  const inProject = (written: string): string =>
    root === undefined || /^(?:[$/\\]|\{env:|[A-Za-z]:)/.test(expandHome(written, user))
      ? written
      : `${root}/${written}`
  const isLocal = runsLocally(settings)
  const needsRules = inheritance.envFiles ?? (isLocal && ('passes' in inheritance || 'projectVariable' in inheritance))
  const copied = {
    ...settings,
    cwd: settings.cwd === undefined ? (isLocal ? root : undefined) : inProject(settings.cwd),
    env: isLocal ? {...file.plugin?.variables, ...settings.env} : undefined,
    envFile: settings.envFile && inProject(settings.envFile),
    inheritEnv: settings.inheritEnv ?? (needsRules ? file.dialect.name : undefined),
  }
  const {inputs, losses, raw} = translate(entry, copied, OWN, {
    isExact: true,
    workspaceValue: (name) =>
      root === undefined && /^(?:cwd|workspace)/.test(name) ? undefined : workspaceValue(name, user, entry),
  })

  // In an editor's file it is only text, and here it would run.
  if (file.path !== path && stringifyJson([entry.raw, raw]).includes('${cmd:'))
    losses.unshift('a ${cmd:…} from another file')
  if (file.path !== path && inputs.length > 0) losses.push('the inputs that it asks for')
  losses.push(...lossesOfPlace(checked))
  if (losses.length === 0) return raw
  const message = `The server "${entry.name}" in ${file.path} cannot be copied. This would not keep its meaning: ${losses.join('; ')}.`
  const [prefix] = file.prefixes
  const show = commandLine(['servers', 'show', prefix ? `${prefix}:${entry.name}` : entry.name])
  throw new CliError('CONFIG', message, `Use it where it is, or start from what this prints: ${show}`)
}

/** What an entry gets from the place that it is in. */
function lossesOfPlace({editorEnvFile, entry: {file}, settings: {headersHelper}}: CheckedEntry): string[] {
  const isForeign = file.scope === 'project' || file.scope === 'plugin'
  const hasRelativePath = file.dialect !== OWN && /(?:^|[\s"'])\.{1,2}[/\\]/.test(headersHelper ?? '')
  return [
    ...(editorEnvFile && !editorEnvFile.isUsers ? [`the variables of ${editorEnvFile.path}`] : []),
    ...(headersHelper && (isForeign || hasRelativePath) ? ['the folder and the variables of its headersHelper'] : []),
  ]
}
