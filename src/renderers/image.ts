export {describeBlock as default} from './blocks.js'
