// Stands in for the global Headers inside the bundle: touching that one loads all of Node's fetch, about 20 ms.
export {Headers} from 'headers-polyfill'
