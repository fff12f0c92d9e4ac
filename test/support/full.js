/** `FULL_TESTS=1 npm test`, which .ci/run uses, adds the slow tests: real npm installs and every kept-alive rerun. */
export const IS_FULL = Boolean(process.env.FULL_TESTS)

/** Like mocha's `describe`, for slow tests. They are listed as pending unless FULL_TESTS is set. */
export function describeInFull(title, define) {
  if (IS_FULL) describe(title, define)
  else describe.skip(`${title} (needs FULL_TESTS=1)`, define)
}
