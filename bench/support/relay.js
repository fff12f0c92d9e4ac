// A TCP relay on loopback that stands in for a distant network, and counts round trips.
import {once} from 'node:events'
import {connect, createServer} from 'node:net'

/** One for TCP and one for TLS 1.3. */
const TRIPS_TO_CONNECT = 2

/**
 * Only round trips that follow one another count, so those made side by side count once. A reply lies one trip beyond
 * its request, and a request lies as far as the last reply that the client had, or its connection's setting up.
 */
export class Relay {
  /** How many round trips lie behind the latest reply that the client has been given. */
  trips = 0
  #sockets = new Set()
  #server = createServer({allowHalfOpen: true, noDelay: true}, (client) => this.#relay(client))

  constructor(targetPort, roundTripMs) {
    this.targetPort = targetPort
    this.roundTripMs = roundTripMs
  }

  /** Resolves to the port. */
  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    return this.#server.address().port
  }

  close() {
    this.#server.close()
    for (const socket of this.#sockets) socket.destroy()
  }

  #relay(client) {
    const server = connect({allowHalfOpen: true, host: '127.0.0.1', noDelay: true, port: this.targetPort})
    const readyAt = performance.now() + TRIPS_TO_CONNECT * this.roundTripMs
    let requestTrips = this.trips + TRIPS_TO_CONNECT
    const [toServer, toClient] = [this.#lane(readyAt), this.#lane(readyAt)]

    client.on('data', (chunk) => {
      requestTrips = Math.max(requestTrips, this.trips)
      toServer(() => server.write(chunk))
    })
    server.on('data', (chunk) => {
      const trips = requestTrips + 1
      toClient(() => {
        this.trips = Math.max(this.trips, trips)
        client.write(chunk)
      })
    })
    for (const [from, to, lane] of [
      [client, server, toServer],
      [server, client, toClient],
    ]) {
      this.#sockets.add(from)
      from.on('end', () => lane(() => to.end())).on('error', () => {})
      from.on('close', () => (this.#sockets.delete(from), lane(() => to.destroy())))
    }
  }

  /** One direction of a connection: what it is given happens half a round trip later, in order. */
  #lane(readyAt) {
    let last = Promise.resolve()
    return (deliver) => {
      const dueAt = Math.max(performance.now(), readyAt) + this.roundTripMs / 2
      last = last
        .then(() => new Promise((done) => setTimeout(done, Math.max(0, dueAt - performance.now()))))
        .then(deliver)
    }
  }
}
