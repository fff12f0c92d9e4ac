import {parse, TomlError} from 'smol-toml'

/**
 * Gives JSON values: a date, or an integer beyond 2^53, is text.
 * Throws a SyntaxError whose message gives the line and the column, but none of the text, which may hold a secret.
 */
export function parseToml(text: string): unknown {
  try {
    const document = parse(text.replace(/\r\n?/g, '\n'), {integersAsBigInt: 'asNeeded'})
    return JSON.parse(JSON.stringify(document, (_, value: unknown) => (typeof value === 'bigint' ? `${value}` : value)))
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const what = error.message.split('\n')[0]!.replace('Invalid TOML document: ', '')
    throw new SyntaxError(`line ${error.line}, column ${error.column}: ${what}`)
  }
}
