// Preloaded into a client's processes to note their peak memory. The server does not count.
const {appendFileSync, existsSync, readFileSync} = require('node:fs')

// On Linux maxRSS starts from that of the parent, and VmHWM does not.
const peakKilobytes = () =>
  existsSync('/proc/self/status')
    ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
    : process.resourceUsage().maxRSS

if (!process.argv[1]?.endsWith('server.cjs'))
  process.on('exit', () => appendFileSync(`${process.env.HOME}/peaks`, `${peakKilobytes()}\n`))
