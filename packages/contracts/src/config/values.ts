import { z } from "zod";
import { isTimeZone } from "../time-zone.ts";

/** Intl takes a name in any case, but the programs that read the calendar feed do not. An alias is kept. */
function inOfficialCase(name: string): string {
  if (!isTimeZone(name)) return name;
  const official = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  return official.toLowerCase() === name.toLowerCase() ? official : name;
}

export const timeZoneSchema = z
  .string()
  .refine(isTimeZone, "use an IANA zone name, such as Europe/Zurich")
  .overwrite(inOfficialCase);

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
