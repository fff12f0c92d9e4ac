export {checkArguments, type Validation} from '../schema/check-arguments.js'
