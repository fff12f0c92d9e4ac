import {parse, TomlError} from 'smol-toml'

/** Throws a SyntaxError whose message gives the line and the column, but none of the text, which may hold a secret. */
export function parseToml(text: string): unknown {
  try {
    return parse(text, {integersAsBigInt: 'asNeeded'})
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const what = error.message.split('\n')[0]!.replace('Invalid TOML document: ', '')
    throw new SyntaxError(`line ${error.line}, column ${error.column}: ${what}`)
  }
}
