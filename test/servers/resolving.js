// Resolves servers in memory, from the files of a sandbox.
import assert from 'node:assert/strict'

import {stringify as toToml} from 'smol-toml'

import {readCatalogue} from '../../src/servers/catalogue.ts'
import {checkEntry} from '../../src/servers/check.ts'
import {resolveServer} from '../../src/servers/resolve.ts'
import {applyOverrides} from '../../src/servers/server.ts'
import {grantTrust} from '../../src/servers/trust.ts'
import {Secrets} from '../../src/text/secrets.ts'

export const OWN = '~/.config/mcp-cli/config.json'

const APP = process.platform === 'darwin' ? '~/Library/Application Support' : '~/.config'
export const FILES = {
  amp: '~/.config/amp/settings.json',
  'claude-code': '~/.claude.json',
  'claude-desktop': `${APP}/Claude/claude_desktop_config.json`,
  cline: '~/.cline/data/settings/cline_mcp_settings.json',
  codex: '~/.codex/config.toml',
  copilot: '~/.copilot/mcp-config.json',
  cursor: '~/.cursor/mcp.json',
  gemini: '~/.gemini/settings.json',
  kiro: '~/.kiro/settings/mcp.json',
  mcpcli: OWN,
  opencode: '~/.config/opencode/opencode.json',
  roo: `${APP}/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json`,
  vscode: `${APP}/Code/User/mcp.json`,
  windsurf: '~/.codeium/windsurf/mcp_config.json',
  zed: '~/.config/zed/settings.json',
}
const SECTIONS = {amp: 'amp.mcpServers', opencode: 'mcp', vscode: 'servers', zed: 'context_servers'}

/** Writes a source's user-level file, or the file at `path`. */
export function write(box, source, servers, {path = FILES[source], ...more} = {}) {
  if (source === 'codex') return box.write(path, toToml({mcp_servers: servers}))
  return box.write(path, {[SECTIONS[source] ?? 'mcpServers']: servers, ...more})
}

/** A user who collects warnings. */
export function userOf(box, {cwd = box.cwd, env, ...more} = {}) {
  const warnings = []
  const {signal} = new AbortController()
  const warn = (text) => warnings.push(text)
  return {cwd, env: {...box.env, ...env}, secrets: new Secrets(), signal, warn, warnings, ...more}
}

/** The complete server, with its `user`. `flags` may be just the server's name. */
export async function resolved(box, flags = {}, options = {}) {
  const [choice, user] = [typeof flags === 'string' ? {server: flags} : flags, userOf(box, options)]
  return {...applyOverrides(await resolveServer(user, choice), choice, user), user}
}

export async function entryOf(box, flags, options) {
  return (await resolved(box, flags, options)).entry
}

/** Asserts an error with this code, whose message, hint and details together match. Resolves to that text. */
export async function refused(work, pattern, code = 'CONFIG') {
  const error = await work.then(
    () => assert.fail(`nothing was refused with ${pattern}`),
    (reason) => reason,
  )
  const text = `${error.message}\n${error.hint}\n${error.facts?.details ?? ''}`
  assert.match(text, pattern)
  assert.equal(error.code, code)
  return text
}

/** The state of each server, by its id. */
export async function states(box, options) {
  return Object.fromEntries((await readCatalogue(userOf(box, options), {})).servers.map(({id, state}) => [id, state]))
}

/** A person who gives these answers in turn, and remembers what was shown. */
export function personWho(...answers) {
  const seen = []
  const ask = async (prompt) => seen.push(prompt) && answers.shift()
  return {ask, confirm: async (question) => (await ask(question)) === 'y', seen, show: (text) => seen.push(text)}
}

/** Trusts every entry of the project. */
export async function trustAll(box, options) {
  const user = userOf(box, options)
  const untrusted = (await readCatalogue(user, {})).servers.filter(({state}) => state === 'untrusted')
  await grantTrust(user, await Promise.all(untrusted.map(({entry}) => checkEntry(user, entry))))
}
