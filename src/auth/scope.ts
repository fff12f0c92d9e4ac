// Chooses the scope that a person's login asks for.
import {computeScopeUnion} from '@modelcontextprotocol/client'

import type {Discovery, LoginRequest} from './discovery.js'
import type {Scope} from './store.js'

export const OFFLINE_ACCESS = 'offline_access'

/** `distrustsPrevious` keeps of the last login's scope only what the server still names. */
export function chooseScope(
  {metadata, previous, supportedScope}: Discovery,
  {challenge, scope: flagScope}: LoginRequest,
  entryScope?: string,
  distrustsPrevious = false,
): Scope {
  const isStepUp = challenge?.needsScope === true
  const challenged = challenge && !isStepUp ? challenge.scope : previous?.serverScope?.challenged
  const serverScope = {challenged, supported: supportedScope}
  if (flagScope !== undefined) return {isScopeGiven: true, scope: flagScope || undefined, serverScope}

  const named = wordsOf(challenged, supportedScope)
  const isStale = previous !== undefined && (distrustsPrevious || hasWithdrawn(previous, named))
  const gone = isStale ? wordsOf(previous.scope).filter((word) => word !== OFFLINE_ACCESS && !named.includes(word)) : []
  const withoutGone = (scope?: string): string =>
    wordsOf(scope)
      .filter((word) => !gone.includes(word))
      .join(' ')
  // The challenge of a step-up also holds the scope that the login had.
  const wanted = isStepUp ? withoutGone(challenge.scope) : undefined
  if (entryScope) return {isScopeGiven: true, scope: computeScopeUnion(entryScope, wanted), serverScope}

  const kept = withoutGone(previous?.scope)
  const isWhole = kept !== '' && gone.length === 0
  if (isWhole && previous?.isScopeGiven)
    return {isScopeGiven: true, scope: computeScopeUnion(kept, wanted), serverScope}
  // A login that did not record the server's scope may have been narrowed by the user, so it is not widened.
  const supported = isWhole && !previous?.serverScope ? undefined : supportedScope
  const scope = computeScopeUnion(kept, wanted || (isStepUp ? supported : (challenge?.scope ?? supported)))
  // An OpenID provider gives a refresh token only for this scope. Alone, it would replace the default ones.
  if (scope === undefined || scope === OFFLINE_ACCESS) return {serverScope}
  const offline = metadata?.scopes_supported?.includes(OFFLINE_ACCESS) ? OFFLINE_ACCESS : undefined
  return {scope: computeScopeUnion(scope, offline), serverScope}
}

export function wordsOf(...scopes: Array<string | undefined>): string[] {
  return computeScopeUnion(...scopes)?.split(' ') ?? []
}

/** Whether the server no longer names a scope that it named at the last login. */
function hasWithdrawn({scope, serverScope}: Scope, named: string[]): boolean {
  if (serverScope) return wordsOf(serverScope.challenged, serverScope.supported).some((word) => !named.includes(word))
  return named.length > 0 && !wordsOf(scope).some((word) => named.includes(word))
}
