// Every kind of finding of `mcpcli check`, with how bad it is and how to fix it.

export const RULES = {
  'stdout-noise': ['error', 'Write logs to stderr. stdout is for JSON-RPC messages only.'],
  'invalid-message': ['error', 'Follow the specification’s schema; leave out a field that has no value.'],
  'list-failed': ['error', 'Answer the list, or do not declare the capability.'],
  'undeclared-capability': ['error', 'Declare "tools" in the server’s capabilities, or clients will not ask for them.'],
  'cursor-loop': ['error', 'Move on with each page, and leave out nextCursor on the last.'],
  'answered-notification': ['error', 'Send no response to a message that has no id.'],
  'unanswered-ping': ['error', 'Answer ping at once with an empty result, or clients take the server for dead.'],
  'duplicate-name': ['error', 'Give each a name of its own.'],
  'duplicate-uri': ['error', 'List each URI once.'],
  'invalid-uri': ['error', 'Give a URI with a scheme, and percent-encode what RFC 3986 does not allow in it.'],
  'invalid-template': [
    'error',
    'Follow RFC 6570, as in notes://{folder}/{id}. A variable’s name has letters, digits and "_".',
  ],
  'invalid-name': ['error', 'Use 1 to 128 letters, digits, "_", "-" and ".".'],
  'invalid-schema': [
    'error',
    'Correct the schema. It is read as JSON Schema 2020-12 unless $schema names another draft.',
  ],
  'unsatisfiable-schema': ['error', 'Drop or correct one of the keywords that contradict each other.'],
  'undeclared-required': ['error', 'Declare it under "properties", or drop it from "required".'],
  'invalid-header-mark': [
    'error',
    'Mark only top-level or nested properties of type string, integer or boolean, each with its own name.',
  ],
  'misspelt-keyword': ['warning', 'Correct the spelling: clients ignore a key that they do not know.'],
  'invalid-default': ['warning', 'Change the default, or let the schema allow it.'],
  'unportable-name': ['warning', 'Use at most 64 letters, digits, "_" and "-", which every model’s API takes.'],
  'missing-description': ['warning', 'Add one: it is all that a model has to go by.'],
  'unanswered-probe': ['warning', 'Answer an unknown method with error -32601, or newer clients cannot connect.'],
  'lingering-server': ['warning', 'Exit when stdin ends, or a client that crashes leaves the server running.'],
} as const

export type Rule = keyof typeof RULES

export interface Finding {
  fix: string
  message: string
  place: string
  rule: Rule
  severity: 'error' | 'warning'
}

export function finding(rule: Rule, place: string, message: string): Finding {
  const [severity, fix] = RULES[rule]
  return {severity, rule, place, message, fix}
}

/** Drops the repeated and the ignored findings, and puts the errors first. */
export function arrange(findings: Finding[], ignored: string[]): Finding[] {
  const distinct = new Map(findings.map((found) => [JSON.stringify([found.rule, found.place, found.message]), found]))
  const kept = [...distinct.values()].filter(({rule}) => !ignored.includes(rule))
  return ['error', 'warning'].flatMap((wanted) => kept.filter(({severity}) => severity === wanted))
}
