import { distance } from "fastest-levenshtein";
import { foldText } from "../text/fold.ts";

export const wordSet = (words: string) => new Set(words.split(/\s+/));

const FILLERS = wordSet(`a au aux avec chez d de des du en et l la le les par pour sur un une e eme er ere
  an and at by for in nd of on rd s st th the to with am bei das dem den der die ein eine fur im mit und vom von zum zur
  annule annulee cancelled canceled abgesagt reporte reportee postponed verschoben complet ausverkauft`);

/** The words that count in a name, in the singular. A last single letter stays, for "salle A". */
export function significantWords(text: string): string[] {
  const words = foldText(text).split(" ");
  return words
    .filter(
      (word, at) => word !== "" && (!FILLERS.has(word) || (word.length === 1 && at > 0 && at === words.length - 1)),
    )
    .map((word) => (word.length > 3 ? word.replace(/[sx]$/, "") : word.replace(/^0+(?=\d)/, "")));
}

/** A long word may have one slip of the keyboard. */
function alike(a: string, b: string): boolean {
  if (a === b) return true;
  return a.length > 5 && b.length > 5 && Math.abs(a.length - b.length) < 2 && !/^\d/.test(a) && distance(a, b) < 2;
}

export function sharedWords(a: readonly string[], b: readonly string[]): string[] {
  return a.filter((word) => b.some((other) => alike(word, other)));
}

/** Whether all the words of one are in the other. */
export function nested(a: readonly string[], b: readonly string[]): boolean {
  return sharedWords(a, b).length === a.length || sharedWords(b, a).length === b.length;
}
