// An exception in a timer or a listener of a plugin's transport has no caller, and would end the whole process with a
// stack trace. Here it closes that transport alone.
import {AsyncLocalStorage} from 'node:async_hooks'

import {codeOf, messageOf} from '../errors.js'
import type {Transport} from '../plugin-api.js'

const failing = new AsyncLocalStorage<(error: unknown) => void>()
let isListening = false

export async function catchingUncaught(create: () => Promise<Transport>): Promise<Transport> {
  if (!isListening) process.on('uncaughtException', onUncaught)
  isListening = true
  const made: {transport?: Transport} = {}
  const fail = (error: unknown): void => {
    // The system's errors have a code. Any other is a bug, which its type tells the core.
    const bug = Object.assign(new TypeError(messageOf(error)), error instanceof Error && {stack: error.stack})
    made.transport?.onerror?.(codeOf(error) === undefined ? bug : (error as Error))
    made.transport?.onclose?.()
  }

  const transport = (made.transport = await failing.run(fail, create))
  const [start, send] = [transport.start.bind(transport), transport.send.bind(transport)]
  transport.start = (): Promise<void> => failing.run(fail, start)
  transport.send = (message, options): Promise<void> => failing.run(fail, send, message, options)
  return transport
}

function onUncaught(error: Error): void {
  const fail = failing.getStore()
  if (!fail) throw error
  fail(error)
}
