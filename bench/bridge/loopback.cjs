// Preloaded into a peer that would listen on every interface.
const {Server} = require('node:net')

const {listen} = Server.prototype
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, '127.0.0.1', ...rest.filter((argument) => typeof argument === 'function'))
}
