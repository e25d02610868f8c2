import { createReadStream } from "node:fs";
import { describeError } from "@vigie/runtime";

/** What stops a file from being read any further. The message says how to fix it. */
export class FileProblem extends Error {}

export interface FileOptions {
  encoding?: string;
  delimiter?: string;
  /** How the user gives an encoding, for messages: `encoding:` in a source, `--encoding` on the command line. */
  encodingOption: string;
}

/** A file's text in pieces, less any byte-order mark. */
export async function* decodedText(
  path: string,
  { encoding = "utf-8", encodingOption }: FileOptions,
): AsyncGenerator<string> {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    for await (const bytes of createReadStream(path)) yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (error) {
    const known: Record<string, string> = {
      ENOENT: `the file does not exist; it was looked for at ${path}`,
      EISDIR: "this is a folder; name a file in it",
      ERR_ENCODING_NOT_SUPPORTED: `no encoding is named ${encoding}; try utf-8, windows-1252 or utf-16le`,
      ERR_ENCODING_INVALID_ENCODED_DATA: `the file is not ${encoding} text; save it as UTF-8 ("CSV UTF-8" in Excel), or give its encoding, such as "${encodingOption} windows-1252" or "${encodingOption} utf-16le"`,
    };
    throw new FileProblem(known[(error as NodeJS.ErrnoException).code ?? ""] ?? describeError(error));
  }
}

const MAX_WHOLE_MB = 50;

/** For formats that cannot be read row by row. */
export async function wholeText(path: string, options: FileOptions): Promise<string> {
  let text = "";
  for await (const piece of decodedText(path, options)) {
    text += piece;
    if (text.length > MAX_WHOLE_MB * 1e6)
      throw new FileProblem(`the file is over the limit of ${MAX_WHOLE_MB} MB; split it`);
  }
  return text;
}
