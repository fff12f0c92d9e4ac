// Holds that printing costs at most 12 times as much at ten times the size: node test/stress/output-growth.js
import {ok, Sandbox} from '../support/sandbox.js'

const tools = [
  {
    name: 'images',
    run: ({n}) => ({content: Array(n).fill({data: 'A'.repeat(4000), mimeType: 'image/png', type: 'image'})}),
  },
  {name: 'lines', run: ({n}) => 'a line of é and more text\n'.repeat(n)},
  {name: 'blocks', run: ({n}) => ({content: Array(n).fill({text: 'a block', type: 'text'})})},
]
const CASES = {
  '--save': ['images', 700, '--save', 'out'],
  '--max-output': ['lines', 200_000, '--max-output', '20k'],
  '--max-output with --json': ['lines', 200_000, '--max-output', '20k', '--json'],
  '--max-output with many blocks': ['blocks', 10_000, '--max-output', '20k'],
  '--output': ['lines', 200_000, '-o', 'out.txt'],
}

const box = new Sandbox()
try {
  const {target} = await box.puppet({tools})
  for (const [name, [tool, size, ...flags]] of Object.entries(CASES)) {
    const time = async (n) => {
      const startedAt = performance.now()
      ok(await box.run(['call', tool, `n=${n}`, '-s', target, ...flags]))
      return performance.now() - startedAt
    }
    await time(1)
    const [small, large] = [await time(size), await time(10 * size)]
    console.log(`${name}: ${Math.round(small)} ms, then ${Math.round(large)} ms (${(large / small).toFixed(1)} times)`)
    if (large > 12 * small) process.exitCode = 1
  }
} finally {
  await box.dispose()
}
