import {IS_FULL} from './full.js'
import {scenario} from './sandbox.js'

/**
 * Runs the scenarios with fresh servers and, under FULL_TESTS, again through the keep-alive process.
 * That process forwards streams, terminals and signals, so a scenario about one of those is declared with
 * `scenario.always`, which runs both ways in every `npm test`.
 */
export function bothWays(title, define) {
  const fresh = (name, test) => scenario(name, test)
  const kept = (name, test) => scenario(name, test, {MCPCLI_KEEP_ALIVE: '60'})
  const keptInFull = (name, test) => IS_FULL && kept(name, test)
  describe(`${title} (fresh)`, () => define(Object.assign(fresh, {always: fresh}), false))
  describe(`${title} (kept alive)`, () => define(Object.assign(keptInFull, {always: kept}), true))
}
