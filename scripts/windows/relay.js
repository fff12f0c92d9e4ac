// Runs Node with Windows's own pipes, and sends its output to a local port: node relay.js PORT ARGUMENTS…
import {spawn, spawnSync} from 'node:child_process'
import {connect} from 'node:net'

// Wine starts its desktop for the first program that needs one, and that program's pipes then never close.
spawnSync('wmic', ['os', 'get', 'Name'], {stdio: 'ignore'})

const [port, ...args] = process.argv.slice(2)
const socket = connect(Number(port), '127.0.0.1')
const child = spawn(process.execPath, args)
for (const stream of [child.stdout, child.stderr]) stream.pipe(socket, {end: false})
child.on('close', (status) => socket.end(() => process.exit(status ?? 1)))
