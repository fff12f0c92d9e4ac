// Which of the caller's variables each editor gives to a local server. These follow the editors, not our own judgement.
import {IS_WINDOWS} from '../environment.js'
import {WELL_KNOWN_SECRET} from '../text/secret-shapes.js'
import type {Inheritance} from './dialect.js'

const WINDOWS_BASICS =
  /^(?:PATH|PATHEXT|COMSPEC|SYSTEM(?:ROOT|DRIVE)|WINDIR|USER(?:NAME|DOMAIN|PROFILE)|HOME(?:DRIVE|PATH)|(?:LOCAL)?APPDATA|PROGRAM.*|TE?MP)$/i
const BASICS = IS_WINDOWS ? WINDOWS_BASICS : /^(?:HOME|LOGNAME|PATH|SHELL|TERM|USER)$/
const CODEX_EXTRAS = /^(?:LANG|LC_ALL|TMPDIR|TZ|__CF_USER_TEXT_ENCODING)$/

const URL_WITH_PASSWORD = /(?:https?|ftp|smtp):\/\/[^:\s/]+:[^@\s]+@/i
const GEMINI_PASSES = /^(?:GIT_CONFIG_.*|PATH|HOME|LANG|SHELL|TMPDIR|USER|LOGNAME|TERM|COLORTERM)$/i
const GEMINI_PASSES_IN_WORKFLOWS =
  /^(?:ADDITIONAL_CONTEXT|AVAILABLE_LABELS|BRANCH_NAME|DESCRIPTION|EVENT_NAME|GITHUB_ENV|IS_PULL_REQUEST|ISSUES_TO_TRIAGE|ISSUE_(?:BODY|NUMBER|TITLE)|PULL_REQUEST_NUMBER|REPOSITORY|TITLE|TRIGGERING_ACTOR)$/i
const GEMINI_WITHHOLDS =
  /AUTH|CERT|CREDENTIAL|CREDS|KEY|PASSW|PRIVATE|SECRET|TOKEN|^(?:AWS_DEFAULT_REGION|AZURE_(?:CLIENT|TENANT)_ID|CLIENT_ID|CONNECTION_STRING|DATABASE_URL|DB_URI|FIREBASE_PROJECT_ID|GOOGLE_CLOUD_(?:ACCOUNT|PROJECT)|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID)$/i

const HELPER_WITHHOLDS =
  /^(?!GIT_CONFIG_KEY_\d+$).*(?<=^|_)(?:AUTH|COOKIE|CREDENTIALS?|DSN|KEY|PASSPHRASE|PASSWD|PASSWORD|PAT|SECRET|TOKEN)(?:_|$)/i

export const CLAUDE_CODE: Inheritance = {projectVariable: 'CLAUDE_PROJECT_DIR'}

export const CLAUDE_DESKTOP: Inheritance = {passes: (name) => BASICS.test(name)}

export const COPILOT: Inheritance = {...CLAUDE_DESKTOP, passesReferenced: true}

export const CODEX: Inheritance = {passes: (name) => BASICS.test(name) || CODEX_EXTRAS.test(name)}

export const GEMINI: Inheritance = {
  envFiles: ['.gemini/.env', '.env'],
  homeVariable: 'GEMINI_CLI_HOME',
  passes(name, value, env) {
    if (/^GEMINI_CLI_/i.test(name)) return true
    if (URL_WITH_PASSWORD.test(value) || WELL_KNOWN_SECRET.test(value)) return false
    if (GEMINI_PASSES.test(name) || (IS_WINDOWS && WINDOWS_BASICS.test(name))) return true
    return env.GITHUB_SHA ? GEMINI_PASSES_IN_WORKFLOWS.test(name) : !GEMINI_WITHHOLDS.test(name)
  },
}

/** Claude Code's rule for a `headersHelper` that came with a project or a plugin. */
export function passesToForeignHelper(name: string): boolean {
  return !HELPER_WITHHOLDS.test(name)
}
