// A real interactive shell with Tab set up, and Tab's answers without a shell.
import {dirname} from 'node:path'

import {join} from 'shlex'

import {needs} from './processes.js'
import {ok} from './sandbox.js'
import {Terminal} from './terminal.js'

const SET_UP = {
  bash: (box) => [
    'bash',
    '--rcfile',
    box.write('~/.bashrc', 'unset HISTFILE\nPS1="ready> "\nsource <(mcpcli autocomplete bash)\n'),
    '-i',
  ],
  fish(box) {
    const settings = 'set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo "ready> "; end'
    // Without this folder, fish starts a long job that reads every manual page.
    box.write('~/.local/share/fish/generated_completions/.keep', '')
    box.write('~/.config/fish/config.fish', `${settings}\nmcpcli autocomplete fish | source\n`)
    return ['fish', '-i']
  },
  zsh(box) {
    box.write('~/.zshrc', 'PS1="ready> "\nsource <(mcpcli autocomplete zsh)\n')
    return ['zsh', '-d', '-i']
  },
}

export const SHELLS = Object.keys(SET_UP)

/** Names that would run something, or come out changed, if a shell inserted them unquoted. Each has its own first letter. */
export const HOSTILE = [
  'a$(touch ran)',
  'b`touch ran`',
  'c"; touch ran; "',
  "d'; touch ran; '",
  'e two  words',
  'f(touch ran)',
  'g*?[a]{b,c}!!#~',
  'h\\$(touch ran)\\',
  'i:=@ü日本|&>ran',
  "j''$(touch ran)'",
]

/** Variables under which `mcpcli` answers Tab as the real one does, and for any other command prints its words. */
export function withEchoingMcpcli(box) {
  const script = `#!/bin/sh
case $1 in autocomplete | tabcomplete) exec ${join([process.execPath, box.executable])} "$@" ;; esac
printf '\\ngot:'; printf '<%s>' "$@"; printf ':done\\n'`
  return {PATH: `${dirname(box.write('~/bin/mcpcli', script, 0o755))}:${box.env.PATH}`}
}

export async function openShell(test, box, name) {
  needs(test, name, 'script')
  const terminal = new Terminal(box, SET_UP[name](box), {env: withEchoingMcpcli(box)})
  await terminal.sees(/ready> /)
  return {
    terminal,
    /** Types the keys after `mcpcli `, presses Enter, and resolves to the words that the shell passed. */
    async enter(keys) {
      terminal.type(`mcpcli ${keys}\r`)
      const [, words] = await terminal.sees(/got:<(.*)>:done/)
      await terminal.sees(/ready> /)
      return words.split('><')
    },
  }
}

/** The words that Tab offers for a line whose words are split at spaces. `|` marks the cursor, if not at the end. */
export async function offered(box, line, options) {
  const [before, after = []] = line.split('|').map((part) => part.split(' '))
  const run = await box.run(['tabcomplete', 'fish', String(before.length), ...before, ...after.slice(1)], options)
  if (ok(run).stderr !== '') throw new Error(`Tab printed: ${run.stderr}`)
  const words = run.stdout.split('\n').map((row) => row.split('\t')[0])
  return words.filter((word) => word !== '' && word.startsWith(before.at(-1)))
}
