import type { Segment } from "../views.ts";

/** The target of `[label](target)`, which a quote may include or not. */
const LINK_TARGET = /\]\([^()\s]{0,2000}(?:\([^()\s]{0,200}\)[^()\s]{0,2000})?\)/g;
const WORD = /\p{L}+|\p{N}+/gu;
/** Anything but ASCII and the commonest marks of typography. */
const MAY_BE_LETTER = /[^\0-\x7f«»·°\u2010-\u2027€]/;
/** Where one space is due between words and numbers, and is not all there is. */
const ASCII_SEAM = /[^a-z0-9]{2,}|[^a-z0-9 ]|(?<=[a-z])(?=[0-9])|(?<=[0-9])(?=[a-z])/g;
const NOT_ASCII = /[^\0-\x7f]/;
const LIGATURES: Record<string, string> = { ß: "ss", œ: "oe", æ: "ae" };

/** Lower case, with no accents, ligatures or link targets. Punctuation stays. */
export function simplify(text: string): string {
  const bare = text.replace(LINK_TARGET, "]");
  if (!NOT_ASCII.test(bare)) return bare.toLowerCase();
  return bare
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}ßœæ]/gu, (char) => LIGATURES[char] ?? "");
}

/** A text's words and numbers, one space apart: what is left when whitespace, case and typography are set aside. */
export function foldText(text: string): string {
  const simple = simplify(text);
  // Every line of every page comes through here, and Unicode classes are several times slower.
  return MAY_BE_LETTER.test(simple) ? (simple.match(WORD)?.join(" ") ?? "") : simple.replace(ASCII_SEAM, " ").trim();
}

/** The folded parts of a quote. It occurs in a text when `foldText(text)` includes every one. */
export function evidenceFragments(evidence: string): string[] {
  return evidence
    .split(/…|\.{3}|\n/)
    .map(foldText)
    .filter(Boolean);
}

/**
 * A text without its link targets and heading marks, cut where the quote's fragments begin and end. Of several
 * occurrences, the one on the line nearest to `title` is marked.
 */
export function highlight(source: string, evidence: string, title = ""): Segment[] {
  const text = source.replace(LINK_TARGET, "]").replace(/\[([^[\]]*)\]|^#+ /gm, "$1");
  let line = 0;
  const words = [...text.matchAll(/[\p{L}\p{M}\p{Cf}]+|\p{N}+|\n/gu)].flatMap(({ 0: found, index }) => {
    if (found === "\n") line += 1;
    return (simplify(found).match(WORD) ?? []).map((word) => ({ word, line, from: index, to: index + found.length }));
  });
  const find = (folded: string) => {
    const wanted = folded.split(" ");
    return words.flatMap((first, at) => {
      const occurs = wanted.every((word, offset) => words[at + offset]?.word === word);
      return occurs ? [{ ...first, to: words[at + wanted.length - 1]?.to ?? first.to }] : [];
    });
  };
  const titleLine = find(foldText(title))[0]?.line ?? 0;
  const spans = evidenceFragments(evidence).flatMap((fragment) =>
    find(fragment)
      .sort((a, b) => Math.abs(a.line - titleLine) - Math.abs(b.line - titleLine))
      .slice(0, 1),
  );
  const segments: Segment[] = [];
  let done = 0;
  for (const { from, to } of spans.sort((a, b) => a.from - b.from)) {
    if (to <= done) continue;
    segments.push({ text: text.slice(done, Math.max(from, done)), marked: false });
    segments.push({ text: text.slice(Math.max(from, done), to), marked: true });
    done = to;
  }
  return [...segments, { text: text.slice(done), marked: false }].filter((segment) => segment.text !== "");
}
