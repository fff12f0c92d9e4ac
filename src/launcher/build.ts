declare const MCPCLI_BUILD: string

/** A hash of the bundle, filled in by the build. */
export const BUILD = MCPCLI_BUILD
