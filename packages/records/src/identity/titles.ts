import { LRUCache } from "lru-cache";
import { unique } from "../data.ts";
import { WEEKDAYS } from "../dates/vocabulary.ts";
import { nested, sharedWords, significantWords, wordSet } from "./words.ts";

// Words are in the form that `significantWords` gives: no accent, no final s.
const SYNONYMS = new Map(
  Object.entries({
    party: "soiree bal ball fete night nuit abend social",
    lesson: "cour clas classe course kur lecon unterricht",
    workshop: "stage atelier",
    practice: "pratique practica",
    concert: "konzert",
    dance: "danse dansante dansant dancing tanz",
    level: "niveau niv stufe",
    beginner: "debutant debutante anfanger einsteiger",
    intermediate: "intermediaire inter moyen mittelstufe",
    advanced: "avance avancee confirme fortgeschrittene",
    children: "enfant kid kinder",
    teen: "ado adolescent jugendliche",
    adult: "adulte erwachsene",
    "1": "i",
    "2": "ii",
    "3": "iii",
    "4": "iv",
  }).flatMap(([word, others]) => others.split(" ").map((other) => [other, word] as const)),
);
const TEACHING = wordSet("lesson workshop initiation");
const KINDS = new Set([...TEACHING, ...wordSet("party practice concert festival milonga")]);
const LEVELS = wordSet("beginner intermediate advanced children teen adult senior leader follower");
const STYLES = wordSet(`swing lindy balboa blue charleston shag boogie rock jazz salsa bachata kizomba tango valse zouk
  forro folk country flamenco ballet claquette`);
const COMMON = wordSet("dance level hop roll west coast grand grande groupe group libre solo argentin cubaine tou");
/** They tell a school's events apart, but every school has its "Portes ouvertes". */
const COMMONPLACE = wordSet(`porte ouverte journee open house day tag offenen tur essai trial taster decouverte gratuit
  gratuite free schnupperkur schnupperstunde probestunde assemblee generale general meeting spectacle show gala annuel
  annuelle fin annee ecole school schule tanzabend tanzkur tanzparty tanztee tea apre midi afternoon evening soir
  weekend week end mensuel mensuelle monthly weekly hebdomadaire jam session live dj`);

interface Title {
  /** Sorted. */
  words: string[];
  /** Equal for titles that differ only in order, fillers or synonyms. */
  key: string;
  /** What tells two classes apart: numbers, letters, levels, ages. */
  marks: string[];
  kinds: string[];
  styles: string[];
  /** The words that two unrelated events would not share by chance. */
  names: string[];
}

const isMark = (word: string) => word.length === 1 || /^\d/.test(word) || LEVELS.has(word);

function analyse(text: string): Title {
  const all = significantWords(text).map((word) => SYNONYMS.get(word) ?? word);
  const undated = all.filter((word) => !/^20\d\d$/.test(word) && word !== "level");
  const words = unique(undated.length > 0 ? undated : [text.trim().toLowerCase()]).sort();
  // "1.2" and "2.1" are two levels, so numbers keep their order.
  const numbers = undated.filter((word) => /^\d/.test(word));
  return {
    words,
    key: [...words.filter((word) => !numbers.includes(word)), ...numbers].join(" "),
    marks: [...words.filter(isMark), ...(numbers.length > 1 ? [numbers.join(".")] : [])],
    kinds: words.filter((word) => KINDS.has(word)),
    styles: words.filter((word) => STYLES.has(word)),
    names: words.filter((word) => !isMark(word) && !KINDS.has(word) && !STYLES.has(word) && !COMMON.has(word)),
  };
}

const titles = new LRUCache<string, Title>({ max: 10_000, memoMethod: analyse });

export function readTitle(text: string): Title {
  return titles.memo(text);
}

/**
 * `reworded`: one only adds words to the other. `related`: they share their subject, and may or may not be one event.
 * `distant`: they share a word of it, which counts only at one time and place.
 * `opposed`: they name different levels, numbers or dances, or a class and a party.
 */
export type Likeness = "same" | "reworded" | "related" | "distant" | "unrelated" | "opposed";

const disjoint = (a: string[], b: string[]) => a.length > 0 && b.length > 0 && !a.some((word) => b.includes(word));
const teaches = (title: Title) => title.kinds.some((kind) => TEACHING.has(kind));

export function compareTitles(first: string, second: string): Likeness {
  const [a, b] = [readTitle(first), readTitle(second)];
  if (a.key === b.key) return "same";
  if (!nested(a.marks, b.marks) || disjoint(a.styles, b.styles)) return "opposed";
  if (disjoint(a.kinds, b.kinds) && teaches(a) !== teaches(b)) return "opposed";
  const [subjectA, subjectB] = [
    [...a.names, ...a.styles],
    [...b.names, ...b.styles],
  ];
  const shared = sharedWords(subjectA, subjectB).length;
  if (!nested(a.words, b.words)) {
    const fewest = Math.min(subjectA.length, subjectB.length);
    const otherNames = a.names.length > 0 && b.names.length > 0 && sharedWords(a.names, b.names).length === 0;
    if (shared === 0) return "unrelated";
    return 2 * shared >= fewest && !otherNames ? "related" : "distant";
  }
  if (a.marks.length !== b.marks.length) return "related";
  if (a.words.length === b.words.length) return "same";
  // "Cours" alone could be any class.
  const isVague =
    Math.min(a.words.length, b.words.length) === 1 && shared === 0 && subjectA.length + subjectB.length > 0;
  return isVague ? "related" : "reworded";
}

/** Whether two titles share a word that two schools would not both use by chance. */
export function shareAName(first: string, second: string): boolean {
  const shared = sharedWords(readTitle(first).names, readTitle(second).names);
  return shared.some((word) => !COMMONPLACE.has(word) && !WEEKDAYS.has(word));
}

export const isWording = (likeness: Likeness) => likeness === "same" || likeness === "reworded";
export const isAkin = (likeness: Likeness) => isWording(likeness) || likeness === "related";
