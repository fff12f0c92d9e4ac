// What patched dependencies refer to; see patches.js.

exports.privateGlobals = {}

/** Stands for what `create` returns, and calls it only when something looks inside. */
exports.onFirstUse = (create) => {
  let value
  const real = () => (value ??= create())
  return new Proxy(
    {},
    {
      get: (_, key) => real()[key],
      getPrototypeOf: () => Object.getPrototypeOf(real()),
      has: (_, key) => key in real(),
      set: (_, key, member) => Reflect.set(real(), key, member),
    },
  )
}
