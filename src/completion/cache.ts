export {rememberList} from '../lists/cache.js'
