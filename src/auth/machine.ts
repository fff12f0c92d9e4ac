export {
  type ClientCredentials as Machine,
  clientCredentialsOf as machineOf,
  withClientSecrets,
} from './client-credentials.js'
