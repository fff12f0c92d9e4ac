import * as Flags from '@oclif/core/flags'

import {BaseCommand} from '../cli/base-command.js'

export default class Demo extends BaseCommand {
  static override summary = 'Serve the demo server: on stdio, or on a loopback port.'
  static override description =
    '--server demo starts it for you. With --port it serves Streamable HTTP at /mcp and SSE at /sse.'
  static override examples = ['mcpcli demo --port 8080']
  static override flags = {
    port: Flags.integer({helpValue: 'N', max: 65_535, min: 0, summary: 'Port to listen on; 0 picks a free one.'}),
  }

  protected async execute(): Promise<void> {
    const {flags} = await this.read(Demo)
    if (flags.port === undefined) return (await import('../demo/stdio.js')).serveStdio(this.context)
    return (await import('../demo/http.js')).serveHttp(flags.port, this.context)
  }
}
