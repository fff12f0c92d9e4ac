/** Whether a word of a command line names code to run, as in `python server.py` or `java -jar server.jar`. */
export function isScriptName(word: string): boolean {
  return /\.(?:[cm]?[jt]s|dll|jar|lua|php|pl|py|rb|sh)$/i.test(word)
}
