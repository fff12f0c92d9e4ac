export {readRawArguments as readGiven, readJsonFile, type ValuePair} from './raw.js'
