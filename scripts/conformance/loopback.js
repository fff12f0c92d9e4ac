// Preloaded into the suite, whose servers would otherwise listen on every interface.
import {Server} from 'node:net'

Server.prototype.listen = function (port, ...rest) {
  const callback = rest.filter((argument) => typeof argument === 'function')
  // Given a host, listen() looks it up and binds a moment later, and the suite reads the port at once.
  this._listen2('127.0.0.1', Number(port), 4)
  return callback.length > 0 ? this.once('listening', ...callback) : this
}
