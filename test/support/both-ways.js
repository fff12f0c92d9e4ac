import {scenario} from './sandbox.js'

/** Runs the scenarios with fresh servers, and again through the keep-alive process. */
export function bothWays(title, define) {
  for (const [way, env] of Object.entries({fresh: {}, 'kept alive': {MCPCLI_KEEP_ALIVE: '60'}}))
    describe(`${title} (${way})`, () => define((name, test) => scenario(name, test, env), way === 'kept alive'))
}
