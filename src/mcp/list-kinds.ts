// The lists that a server has.
export type ListName = 'prompts' | 'resources' | 'resourceTemplates' | 'tools'

interface ListKind {
  /** The member that says which arguments an item takes. */
  details?: string
  /** The member that identifies an item. */
  id: string
  method: string
}

/** By the member of the reply that holds the items. */
export const LISTS: Record<ListName, ListKind> = {
  prompts: {details: 'arguments', id: 'name', method: 'prompts/list'},
  resources: {id: 'uri', method: 'resources/list'},
  resourceTemplates: {id: 'uriTemplate', method: 'resources/templates/list'},
  tools: {details: 'inputSchema', id: 'name', method: 'tools/list'},
}
