// HTTP and TLS servers inside the test process, on loopback.
import {execFileSync} from 'node:child_process'
import {once} from 'node:events'
import {readFileSync} from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import {join} from 'node:path'

const open = new Set()

/** Resolves to the server, with its `origin` and a `stop` that also cuts its sockets. */
export async function listen(handler, {host = '127.0.0.1', port = 0, tls} = {}) {
  const server = tls ? https.createServer(tls, handler) : http.createServer(handler)
  const sockets = new Set()
  server.on('connection', (socket) => sockets.add(socket))
  await once(server.listen(port, '127.0.0.1'), 'listening')
  server.port = server.address().port
  server.origin = `${tls ? 'https' : 'http'}://${host}:${server.port}`
  server.stop = () => {
    server.close()
    for (const socket of sockets) socket.destroy()
  }
  open.add(server)
  return server
}

/** For `afterEach`. */
export function stopListeners() {
  for (const server of open) server.stop()
  open.clear()
}

export async function freePort() {
  const server = await listen()
  server.stop()
  return server.port
}

/** Hands a request on to another server, streams included. */
export function forward(request, response, target, body) {
  const {headers, method, url} = request
  const onward = http.request(new URL(url, target), {agent: false, headers, method}, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders()
    answer.on('error', () => response.destroy()).pipe(response)
  })
  response.on('close', () => onward.destroy())
  onward.on('error', () => response.destroy())
  if (body === undefined) request.pipe(onward)
  else onward.end(body)
}

/** A self-signed certificate, made now. Call `needs(this, 'openssl')` first. */
export function makeCertificate(box, names = 'IP:127.0.0.1,DNS:localhost') {
  const [key, path] = ['key', 'certificate'].map((kind) => join(box.root, `${kind}-${names.replace(/\W/g, '')}.pem`))
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=mcpcli-test'
  execFileSync('openssl', [...request.split(' '), '-addext', `subjectAltName=${names}`, '-keyout', key, '-out', path], {
    stdio: 'pipe',
  })
  return {cert: readFileSync(path), key: readFileSync(key), path}
}
