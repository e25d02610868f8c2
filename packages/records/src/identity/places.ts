import type { EventData } from "@vigie/contracts";
import { nested, significantWords } from "./words.ts";

export type Agreement = "agree" | "differ" | "unknown";

/** Two names agree when one only adds words to the other: "Salle du Faubourg" and "Faubourg". */
export function compareNames(a: string | undefined, b: string | undefined): Agreement {
  if (!a || !b) return "unknown";
  return a === b || nested(significantWords(a), significantWords(b)) ? "agree" : "differ";
}

/** One town is not enough to agree: it holds many halls. */
export function comparePlaces(a: EventData, b: EventData): Agreement {
  if (compareNames(a.town, b.town) === "differ") return "differ";
  const venues = compareNames(a.venue, b.venue);
  return venues === "unknown" ? compareNames(a.address, b.address) : venues;
}
