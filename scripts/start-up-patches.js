// Changes to modules as they are bundled. None alters what the code does, only when it does it.
import {readFileSync} from 'node:fs'

/** Each is the files that it applies to, and the change. A change that finds nothing to do fails the build. */
const PATCHES = [
  // A script from the code cache cannot import(), so the launcher passes in a function that can.
  [
    /@oclif\/core\/lib\/module-loader\.js$|src\/plugins\/installed\.ts$/,
    (code) => code.replaceAll('await import(', 'await nativeImport('),
  ],
]

export const startUpPatches = {
  name: 'start-up-patches',
  setup(build) {
    const used = new Set()
    build.onLoad({filter: /\.[cm]?[jt]s$/}, ({path}) => {
      const file = path.replaceAll('\\', '/')
      let contents = readFileSync(path, 'utf8')
      for (const patch of PATCHES.filter(([files]) => files.test(file))) {
        const patched = patch[1](contents, file)
        if (patched !== contents) used.add(patch)
        contents = patched
      }
      // Tells the launcher which parts a run has used, so that it knows when its code cache lacks one.
      const isOwn = file.endsWith('.ts')
      return {
        contents: isOwn ? `${contents}\nloadedModules.push(${hash(file.split('/src/').at(-1))})` : contents,
        loader: isOwn ? 'ts' : 'js',
      }
    })
    build.onEnd(() => ({
      errors: PATCHES.filter((patch) => !used.has(patch)).map(([files]) => ({
        text: `The patch for ${files} no longer applies`,
      })),
    }))
  },
}

function hash(text) {
  return [...text].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) % 999_983, 0)
}
