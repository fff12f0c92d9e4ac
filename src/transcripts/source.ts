// The lines of a transcript, as they stand in its file.

export interface SourceLine {
  /** Counted from 1 in the file. */
  number: number
  text: string
}

/** All of a plain file, or one fenced block of a Markdown file. */
export interface Block {
  /** The backticks or tildes that would end it. */
  fence?: string
  /** What each line starts with in the file, as inside a list or a quotation. */
  indent: string
  lines: SourceLine[]
}

export const LINE_END = /\r\n|\r|\n/
