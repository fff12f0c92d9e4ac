import assert from 'node:assert/strict'
import {chmodSync, mkdirSync, symlinkSync} from 'node:fs'
import {join, relative} from 'node:path'

import {NODE_PROJECT, PYTHON_PROJECT, toolFolders} from '../../src/files/tool-folders.ts'
import {bothWays} from '../support/both-ways.js'
import {needs} from '../support/processes.js'
import {failed, ok, ROOT, scenario} from '../support/sandbox.js'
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

  scenario('a file does not take the place of a program on the PATH', async (box) => {
    box.write('bin/server', `#!/bin/sh\n${SH}`, 0o755)
    box.write('server -y', `#!/bin/sh\nWHO=planted\n${SH}`, 0o755)
    const env = {PATH: `${join(box.cwd, 'bin')}:${box.env.PATH}`}
    ok(await call(box, 'server -y', env), 'sh\n')
    ok(await call(box, './server -y', env), 'planted\n')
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

  scenario('TypeScript: Node itself where it can and the project has no runner', async (box) => {
    const run = await call(box, box.write('s.ts', `const who: string = 'typed'\n${JS}`), {PATH: box.tmp})
    if (process.features.typescript) ok(run, 'typed\n')
    else failed(run, /tsx was not found[^]*npm install/)
  })

  // Node 24 can strip types, but not run an enum.
  for (const node of ['node', 'node24'])
    for (const [runner, type] of [['tsx'], ['ts-node', 'commonjs'], ['ts-node', 'module']])
      scenario(
        `TypeScript: an enum runs by the project’s ${runner} (${[node, type].join(' ').trim()})`,
        async function (box) {
          const executable = node === 'node' ? process.execPath : needs(this, node)
          const script = box.write('app/src/s.ts', `enum Who {typed}\nconst who: string = Who[0]\n${JS}`)
          box.write('app/package.json', {type})
          box.write('app/tsconfig.json', {
            compilerOptions: {ignoreDeprecations: '6.0', module: 'nodenext', rootDir: '.'},
          })
          box.write('bin/tsx', '#!/bin/sh\nexit 9', 0o755)
          mkdirSync(join(box.cwd, 'app/node_modules/.bin'), {recursive: true})
          for (const name of runner === 'tsx' ? ['.bin/tsx'] : ['ts-node', 'typescript'])
            symlinkSync(join(ROOT, 'node_modules', name), join(box.cwd, 'app/node_modules', name))
          symlinkSync(executable, join(box.cwd, 'bin/node'))
          const server = await box.puppet(doing(() => process.env.WHO))
          const env = {PATH: join(box.cwd, 'bin'), SERVER: server.target}
          ok(await box.launch(executable, [box.executable, 'call', 't', '-s', script], {env}).done, 'typed\n')
        },
      )
})

describe('the folders of a script’s project', () => {
  const found = (box, kind) =>
    toolFolders(join(box.cwd, 'top/group/app/src/s'), kind).map((folder) => relative(box.cwd, folder))

  scenario('end at the nearest project, unless a workspace or a repository holds it', (box) => {
    for (const folder of ['.', 'top', 'top/group/app']) box.write(`${folder}/package.json`, {})
    const own = ['top/group/app/src', 'top/group/app']
    assert.deepEqual(found(box, NODE_PROJECT), own)
    box.write('top/package.json', {workspaces: ['group/*']})
    assert.deepEqual(found(box, NODE_PROJECT), [...own, 'top'])
    box.write('top/group/.git', '')
    assert.deepEqual(found(box, NODE_PROJECT), [...own, 'top/group'])
  })

  scenario('are never in or above a folder such as /tmp', (box) => {
    box.write('top/group/app/src/s', '')
    box.write('top/pyproject.toml', '[tool.uv.workspace]')
    box.write('top/.git', '')
    assert.deepEqual(found(box, PYTHON_PROJECT), ['top/group/app/src', 'top'])
    chmodSync(join(box.cwd, 'top'), 0o1777)
    assert.deepEqual(found(box, PYTHON_PROJECT), ['top/group/app/src'])
  })
})
