// The protocol's revisions. Those before 2026-07-28 open with `initialize`; the later ones are stateless.
export const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28']

export function isModern(revision: string): boolean {
  return revision >= '2026-07-28'
}

/** A strict server refuses a capability that is younger than its revision. All, when none is chosen. */
export function capabilitiesOf(revision = REVISIONS.at(-1)!): object {
  if (revision < '2025-06-18') return {}
  if (revision < '2025-11-25') return {elicitation: {}}
  return {elicitation: {form: {}, url: {}}, extensions: {'io.modelcontextprotocol/tasks': {}}}
}
