/** `getHTTPStatus` gives `get HTTP Status`. */
export function splitHumps(name: string): string {
  return name.replace(/[a-z](?=[A-Z])|[A-Z](?=[A-Z][a-z]{2})/g, '$& ')
}
