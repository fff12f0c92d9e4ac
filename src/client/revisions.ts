// The protocol's revisions. Those before 2026-07-28 open with `initialize`; the later ones are stateless.
export const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28']

export function isModern(revision: string): boolean {
  return revision >= '2026-07-28'
}
