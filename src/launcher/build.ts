// What the build tells the launcher about the bundle.
declare const MCPCLI_BUILD: string
declare const MCPCLI_LARGE_CHUNKS: number[]

/** A hash of the bundle. */
export const BUILD = MCPCLI_BUILD

/** The ids of the chunks that are worth a cache file of their own. */
export const LARGE_CHUNKS = MCPCLI_LARGE_CHUNKS
