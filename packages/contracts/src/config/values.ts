import { z } from "zod";

const knownZones = new Map<string, boolean>();

export function isTimeZone(name: string): boolean {
  let known = knownZones.get(name);
  if (known === undefined) {
    try {
      known = Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
    } catch {
      known = false;
    }
    knownZones.set(name, known);
  }
  return known;
}

export const timeZoneSchema = z.string().refine(isTimeZone, "use an IANA zone name, such as Europe/Zurich");

export const httpUrlSchema = z.url({ protocol: /^https?$/, error: "write a full address, starting with https://" });

/** Accepts one value where a list is expected, as people write it. */
export function oneOrMany<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (Array.isArray(value) || value === undefined ? value : [value]), z.array(item));
}

/** A mistake that the schema alone cannot see. The loader adds the line from `path`. */
export interface ConfigMistake {
  path: PropertyKey[];
  message: string;
}
