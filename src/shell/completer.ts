// Tab in the shell: the completer of the system shells, over the live connection.
import type {CompleterResult} from 'node:readline'

import {completeInEditor} from '../completion/index.js'
import type {Interaction} from '../interaction/interaction.js'
import {fetchListOrNone} from '../mcp/lists.js'
import {sendRequest} from '../mcp/request.js'
import {listTools} from '../mcp/tools.js'
import {asCommand, FIRST_WORDS} from './grammar.js'

export function completeLine(interaction: Interaction, line: string): Promise<CompleterResult> {
  return completeInEditor(interaction.context, line, {
    asCommand,
    // Nothing may be asked or drawn while a line is being edited.
    askServer: (params) =>
      sendRequest(interaction.call({onElicit: undefined, onProgress: undefined}), 'completion/complete', params),
    firstWords: FIRST_WORDS,
    list: async (list) =>
      list === 'tools'
        ? (await listTools(interaction.call())).map(({definition}) => definition)
        : fetchListOrNone(interaction.call(), list),
  })
}
