/** A transport or a renderer in its registry: data to match on, and code that is loaded only if it wins. */
export interface Extension<Declaration> {
  declaration: Declaration
  load(): Promise<{default: unknown}>
  /** Undefined for a built-in. */
  plugin?: string
  /** Changes when the module's file does. */
  stamp?(): number | undefined
}
