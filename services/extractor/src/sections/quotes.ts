import { evidenceFragments, foldText, type RawRecord } from "@vigie/records";

export type Finder = (foldedQuote: string) => ReadonlySet<number>;

/** Returns a function that gives the texts in which a quote occurs, even if it runs from one into the next. */
export function finder(texts: string[]): Finder {
  // A space on each side of every word, so that "1 mars" is not found in "11 mars".
  const folded = texts.map(foldText).map((text) => text && ` ${text}`);
  const whole = `${folded.join("")} `;
  const owner = new Uint32Array(whole.length);
  let offset = 0;
  for (const [index, { length }] of folded.entries()) {
    owner.fill(index, offset, offset + length);
    offset += length;
  }
  const known = new Map<string, Set<number>>([["", new Set()]]);
  return (quote) => {
    const cached = known.get(quote);
    if (cached) return cached;
    const found = new Set<number>();
    for (let at = whole.indexOf(` ${quote} `); at >= 0; at = whole.indexOf(` ${quote} `, at + quote.length)) {
      for (let text = owner[at] ?? 0; text <= (owner[at + quote.length] ?? 0); text++) found.add(text);
    }
    known.set(quote, found);
    return found;
  };
}

export const titleOf = (record: RawRecord) => foldText(String(record.title ?? ""));
export const evidenceOf = (record: RawRecord) => evidenceFragments(String(record.evidence ?? ""));

/** Its venue, price and the like, where they are long enough to be told from chance. */
export function valuesOf(record: RawRecord): string[] {
  const values = Object.values(record).flatMap((value) => (typeof value === "string" ? foldText(value) : []));
  return values.filter((value) => value.length > 2);
}
