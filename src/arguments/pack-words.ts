// oclif's parser takes quadratic time in the number of words, so it is shown thousands of pairs as a few.

// After a flag, the first words may be its value and the command's named arguments.
const KEPT_IN_RUN = 8

export interface PackedWords {
  argv: string[]
  /** Gives back the words that a parsed word stands for. */
  unpack: (word: string) => string[]
}

/** Puts one stand-in for the rest of each long run of words that are not flags. No flag may take several words. */
export function packWords(words: string[]): PackedWords {
  const argv: string[] = []
  const packs = new Map<string, string[]>()
  let run = 0
  for (const word of words) {
    run = word.startsWith('-') ? 0 : run + 1
    if (run <= KEPT_IN_RUN) argv.push(word)
    else if (run > KEPT_IN_RUN + 1) packs.get(argv.at(-1)!)!.push(word)
    else {
      // No word of a command line can hold a NUL.
      argv.push(`\0${packs.size}`)
      packs.set(argv.at(-1)!, [word])
    }
  }
  return {argv, unpack: (word) => packs.get(word) ?? [word]}
}
