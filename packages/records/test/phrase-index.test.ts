import fc from "fast-check";
import { expect, test } from "vitest";
import { PhraseIndex } from "../src/text/phrase-index.ts";

const phrase = (maxLength) =>
  fc.array(fc.constantFrom("3", "13", "a", "bal", "mars", "смена"), { minLength: 1, maxLength });

test("finds the same lines as a comparison word by word", () => {
  fc.assert(
    fc.property(fc.array(phrase(6), { maxLength: 30 }), phrase(3), (lines, wanted) => {
      const words = lines.flatMap((line, at) => line.map((word) => ({ word, at })));
      const expected = words.flatMap(({ at }, from) =>
        wanted.every((word, offset) => words[from + offset]?.word === word)
          ? [[at, words[from + wanted.length - 1].at]]
          : [],
      );
      const index = new PhraseIndex(lines.map((line) => line.join(" ")));
      expect([index.find(wanted.join(" ")), index.find("")]).toEqual([expected, []]);
    }),
    { seed: 9, numRuns: 1000 },
  );
});
