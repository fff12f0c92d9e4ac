/** Milliseconds on a clock that never jumps. `performance.now()` would load node:perf_hooks, which slows the start. */
export function now(): number {
  return process.uptime() * 1000
}
