import { daysBetween } from "@vigie/runtime";

export interface Age {
  day: string;
  /** It was there at the source's first reading, so it may be much older than `day`. */
  atFirstReading?: boolean;
}

/** Texts of one age. `hashes` is one text, which costs the database far less than an array. */
export interface TextGroup extends Age {
  hashes: string;
  /** The day of the reading that no longer had them. */
  leftOn?: string;
}

const AWAY_DAYS = 7;

/** Dates each text of a page, by its hash. One that returns after more than a week away is new. */
export function ageTexts(stored: TextGroup[], hashes: string[], fresh: Age) {
  const present = new Set(hashes);
  const ages = new Map<string, Age>();
  const groups = new Map<string, { group: Omit<TextGroup, "hashes">; hashes: string[] }>();
  const keep = (hash: string, { day, atFirstReading }: Age, leftOn?: string) => {
    const key = `${day} ${atFirstReading} ${leftOn}`;
    const kept = groups.get(key) ?? { group: { day, atFirstReading, leftOn }, hashes: [] };
    groups.set(key, kept);
    kept.hashes.push(hash);
    if (!leftOn) ages.set(hash, kept.group);
  };
  for (const group of stored) {
    if (group.leftOn && daysBetween(group.leftOn, fresh.day) > AWAY_DAYS) continue;
    for (const hash of group.hashes.split(" "))
      keep(hash, group, present.has(hash) ? undefined : (group.leftOn ?? fresh.day));
  }
  for (const hash of present) if (!ages.has(hash)) keep(hash, fresh);
  return {
    texts: [...groups.values()].map(({ group, hashes }): TextGroup => ({ ...group, hashes: hashes.join(" ") })),
    /** An entry is as new as its newest line: "Ce samedi" may stay while the title below it changes. */
    ageOf(own: string[]): Age {
      const known = own.map((hash) => ages.get(hash) ?? fresh);
      const [newest = fresh] = known.sort((a, b) => b.day.localeCompare(a.day));
      return {
        day: newest.day,
        atFirstReading: known.length > 0 ? known.every((age) => age.atFirstReading) : fresh.atFirstReading,
      };
    },
  };
}
