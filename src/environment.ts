/** A caller's variables. They are passed along, since one process may serve several callers. */
export type Environment = Readonly<Record<string, string | undefined>>
