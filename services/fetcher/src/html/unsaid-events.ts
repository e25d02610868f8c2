import type { ParsedEvent } from "@vigie/contracts";
import { hasTime } from "./date-signs.ts";

/** A few events cost little to repeat. */
const FEW_EVENTS = 10;
/** Of text searched. Events that come after it are simply kept. */
const MAX_SEARCHED_LENGTH = 50_000_000;

/**
 * The markup's events that can tell a model something. In a long listing, most only repeat an entry that already
 * shows its title, its day and its time, and a run of performances repeats one description.
 */
export function unsaidEvents(events: ParsedEvent[], text: string): ParsedEvent[] {
  if (events.length <= FEW_EVENTS) return events;
  const shown = text.replace(/\]\([^\s)]{0,300}\)/g, "").toLowerCase();
  const blocksByNumber = new Map<number, string[]>();
  for (const block of shown.split("\n\n")) {
    for (const number of new Set(block.match(/\d+/g)?.map(Number))) {
      const blocks = blocksByNumber.get(number) ?? [];
      blocks.push(block);
      blocksByNumber.set(number, blocks);
    }
  }
  let searched = 0;
  const isShown = ({ title, start, state, recurrence }: ParsedEvent) => {
    const [year = 0, , day = 0] = start.slice(0, 10).split("-").map(Number);
    if (state || recurrence || !blocksByNumber.has(year) || searched > MAX_SEARCHED_LENGTH) return false;
    const [name = ""] = title.toLowerCase().split(/ [-–|+] /);
    return (blocksByNumber.get(day) ?? []).some((block) => {
      searched += block.length;
      return block.includes(name) && (!start.includes("T") || hasTime(block));
    });
  };
  const described = new Set<string | undefined>();
  return events
    .filter((event) => !isShown(event))
    .map((event) =>
      described.size === described.add(event.description).size ? { ...event, description: undefined } : event,
    );
}
