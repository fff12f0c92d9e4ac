// A script from V8's code cache cannot import(). So this module stays out of the executable's bundle, as a plain file.

export function nativeImport(url: string): Promise<unknown> {
  return import(url)
}
