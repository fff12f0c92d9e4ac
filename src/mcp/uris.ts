// Compares the URIs of resources.

/** The news may be of a part of the resource, and the server may have normalised the URI. */
export function isWithin(changed: string, watched: string): boolean {
  const normal = (uri: string): string => (URL.canParse(uri) ? new URL(uri).href : uri).replace(/\/$/, '')
  const [part, whole] = [normal(changed), normal(watched)]
  return part.startsWith(whole) && /^(?:$|[/?#])/.test(part.slice(whole.length))
}
