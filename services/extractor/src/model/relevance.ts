import { clip, type ParsedEvent, sha256, taskSchema } from "@vigie/contracts";
import type { RawRecord, Task } from "@vigie/records";
import { addDays } from "@vigie/runtime";
import { z } from "zod";

const judgementSchema = z.tuple([z.object({ relevant: z.boolean() })]);

/** With a gate on a calendar, the parser gives the dates and a model only says which events are wanted. */
export const relevanceTask: Task = {
  name: "relevance",
  config: taskSchema.parse({ records: "one" }),
  instructions:
    "Each document is one calendar event. Give exactly one record for each, even for an event that does not meet " +
    "the condition: `relevant` says whether it does. When the text leaves it open, answer true; a person reviews it.",
  recordSchema: {
    type: "object",
    properties: { relevant: { type: "boolean" } },
    required: ["relevant"],
    additionalProperties: false,
  },
  usesDate: false,
  validate(records) {
    // The request also says to give only records that meet the condition, so none at all is a clear no.
    if (records.length === 0) return { records: [{ relevant: false }], dropped: [] };
    const judged = judgementSchema.safeParse(records);
    return judged.success ? { records: judged.data, dropped: [] } : { problem: "expected one record with `relevant`" };
  },
};

/** What is judged. It has no date, so the many entries of a weekly class are judged once, and so is a moved one. */
export function summaryOf({ title, venue, town, organiser, description = "" }: ParsedEvent): string {
  return [title, venue, town, organiser, clip(description, 600)].filter(Boolean).join("\n");
}

export const summaryKey = (summary: string) => sha256(summary).slice(0, 20);

/** The summaries that the stored judgements do not cover. An event that is over needs none. */
export function unjudged(events: ParsedEvent[], judgements: RawRecord[], today: string): string[] {
  const known = new Set(judgements.map(({ key }) => key));
  const yesterday = addDays(today, -1);
  const current = events.filter(({ start, end = start, recurrence }) => recurrence || end >= yesterday);
  return [...new Set(current.map(summaryOf))].filter((summary) => !known.has(summaryKey(summary)));
}

export function wantedEvents(events: ParsedEvent[], judgements: RawRecord[]): ParsedEvent[] {
  const refused = new Set(judgements.filter(({ relevant }) => relevant === false).map(({ key }) => key));
  return refused.size === 0 ? events : events.filter((event) => !refused.has(summaryKey(summaryOf(event))));
}
