import Servers from './index.js'

export default class ServersList extends Servers {
  static override summary = 'The same as mcpcli servers.'
  static override usage = 'servers list [--config FILE] [--json]'
  static override examples = ['mcpcli servers list']
}
