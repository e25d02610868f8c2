import { seeded } from "../../../test/support/random.ts";

const SYLLABLES = "ba be bo ca co da di fa fe ga go la li lo ma mi mu na no pa pe ra ri ro sa su ta to va vi".split(
  " ",
);

/** Seeded choices. */
export function drawing(seed) {
  const random = seeded(seed);
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  const pick = (items) => items[between(0, items.length - 1)];
  const some = (least, most, make) => Array.from({ length: between(least, most) }, (_, index) => make(index));
  const word = () => some(3, 4, () => pick(SYLLABLES)).join("");
  const name = () => word().replace(/./, (letter) => letter.toUpperCase());
  return { random, between, pick, some, word, name };
}
