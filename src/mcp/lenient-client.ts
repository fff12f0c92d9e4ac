// The SDK's client, handing over each result as it came. Its own schemas would fail a whole reply for one odd field.
import {Client, type ClientOptions} from '@modelcontextprotocol/client'

import type {Message} from '../plugin-api.js'
import type {JsonObject} from '../json/values.js'
import {FOREVER_MS} from '../limits.js'
import {VERSION} from '../package.js'

const ANY_RESULT = {'~standard': {validate: (value: unknown) => ({value}), vendor: 'mcpcli', version: 1}} as const
const RESULT_TYPES = ['complete', 'input_required', 'task']

// Results are checked against their outputSchema elsewhere, where a mismatch does not lose them.
const NO_VALIDATOR = {getValidator: () => (data: never) => ({data, errorMessage: undefined, valid: true})} as never

export class LenientClient extends Client {
  readonly #openMethods = new Set<string>()

  constructor(options: ClientOptions) {
    super({name: 'mcpcli', version: VERSION}, {jsonSchemaValidator: NO_VALIDATOR, ...options})
  }

  /** The specification has a client leave out a tool whose `x-mcp-header` marks are unsound. */
  dropUnsoundHeaderTools<T extends {inputSchema: JsonObject; name: string}>(tools: T[]): T[] {
    const page = {tools}
    ;(this['_excludeInvalidXMcpHeaderTools'] as (page: unknown) => void)(page)
    return page.tools
  }

  /** Sessions keep their own clock, so the SDK's is off. */
  override request(request: {method: string; params?: JsonObject}, options?: Message): Promise<Message> {
    if (!this.#openMethods.has(request.method)) {
      this.#openMethods.add(request.method)
      for (const type of RESULT_TYPES) this.acceptResultType(request.method, type)
    }
    return super.request(request, ANY_RESULT, {...(options as object), timeout: FOREVER_MS})
  }
}
