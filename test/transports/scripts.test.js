import {symlinkSync} from 'node:fs'
import {join} from 'node:path'

import {bothWays} from '../support/both-ways.js'
import {needs} from '../support/processes.js'
import {failed, ok, ROOT} from '../support/sandbox.js'
import {doing} from '../support/transports.js'

// Each script says who it is, in a way that only its own language can, and becomes the puppet.
const SH = 'WHO=${WHO:-sh} exec sh -c "exec $SERVER"\n'
const JS = `import('node:child_process').then(({spawn}) =>
  spawn(process.env.SERVER, {env: {...process.env, WHO: who}, shell: true, stdio: 'inherit'}))`
const PYTHON =
  'import os\nos.environ["WHO"] = "python"\nos.execvp("sh", ["sh", "-c", "exec " + os.environ["SERVER"]])\n'
const SCRIPTS = [
  ['s.pl', 'perl', '$ENV{WHO} = "perl"; exec "sh", "-c", "exec $ENV{SERVER}";'],
  ['s.py', 'python3', PYTHON],
  ['s.rb', 'ruby', 'ENV["WHO"] = "ruby"; exec "sh", "-c", "exec #{ENV["SERVER"]}"'],
  ['s.sh', 'sh', SH],
  ['bash.sh', 'bash', `#!/usr/bin/env bash\n[[ -n $BASH_VERSION ]] && WHO=bash\n${SH}`],
  ...['s.js', 's.mjs', 's.cjs'].map((name) => [name, 'node', `const who = 'node'\n${JS}`]),
]

async function call(box, target, env) {
  const server = await box.puppet(doing(() => process.env.WHO))
  return box.call({target}, [], {env: {SERVER: server.target, ...env}})
}

bothWays('scripts', (scenario) => {
  for (const [name, program, source] of SCRIPTS)
    scenario(`${name} is run by ${program}, from a path with spaces`, async function (box) {
      needs(this, program)
      box.write(`my "own" server/${name}`, source)
      ok(await call(box, `my "own" server/${name}`), `${program.replace(/3$/, '')}\n`)
    })

  scenario('any executable file is run as it is', async (box) => {
    box.write('my server', `#!/bin/sh\n${SH}`, 0o755)
    ok(await call(box, 'my server'), 'sh\n')
  })

  scenario('a script may head a command line', async (box) => {
    box.write('s.sh', `WHO=$1\n${SH}`)
    ok(await call(box, `./s.sh 'two words; $HOME'`), 'two words; $HOME\n')
  })

  scenario('Python: the .venv beside the script or at its project’s root, and no other', async function (box) {
    needs(this, 'python3')
    const venv = (folder) => box.write(`${folder}/.venv/bin/python`, `#!/bin/sh\nWHO=${folder}\n${SH}`, 0o755)
    const script = box.write('root/src/s.py', PYTHON)
    venv('root')
    ok(await call(box, script), 'python\n')
    box.write('root/pyproject.toml', '')
    ok(await call(box, script), 'root\n')
    venv('root/src')
    ok(await call(box, script), 'root/src\n')
  })

  scenario('Python: a #! line counts where this machine has its program', async function (box) {
    needs(this, 'python3')
    ok(await call(box, box.write('own.py', `#!/usr/bin/env sh\n${SH}`, 0o755)), 'sh\n')
    for (const [index, line] of ['#!/no/such/python', '#!/usr/bin/env python0'].entries())
      ok(await call(box, box.write(`${index}.py`, `${line}\n${PYTHON}`, 0o755)), 'python\n')
  })

  scenario('TypeScript: Node itself where it can, else the project’s tsx', async (box) => {
    const script = box.write('src/s.ts', `const who: string = 'typed'\n${JS}`)
    if (!process.features.typescript) {
      failed(await call(box, script, {PATH: box.tmp}), /tsx was not found[^]*npm install/)
      symlinkSync(join(ROOT, 'node_modules'), join(box.cwd, 'node_modules'))
    }
    ok(await call(box, script), 'typed\n')
  })
})
