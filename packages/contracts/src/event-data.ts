import { z } from "zod";

/** A date, or a wall-clock time with no offset. */
export const localTimeSchema = z.string().regex(/^\d{4}-\d{2}-\d{2}(T\d{2}:\d{2})?$/);

const eventDetails = {
  title: z.string().min(1),
  /** A date alone makes an all-day event. */
  start: localTimeSchema,
  /** For an all-day event, its last day, included. */
  end: localTimeSchema.optional(),
  venue: z.string().optional(),
  description: z.string().optional(),
  state: z.enum(["cancelled", "postponed"]).optional(),
};

export const recurrenceSchema = z.object({
  /** The value of an iCalendar RRULE, such as `FREQ=WEEKLY;BYDAY=WE`. */
  rule: z.string().optional(),
  /** Starts beyond `start` and those of the rule. */
  dates: z.array(localTimeSchema).optional(),
  /** Starts that do not take place. A date alone removes every start of that day. */
  exceptions: z.array(localTimeSchema).optional(),
  /** Single occurrences that were moved, changed or cancelled; `replaces` is the start that the rule gives. */
  overrides: z.array(z.object({ ...eventDetails, replaces: localTimeSchema }).partial({ title: true })).optional(),
});
export type Recurrence = z.infer<typeof recurrenceSchema>;

/** The data of an `events` record. Every time in it is a wall-clock time in `timezone`. */
export const eventDataSchema = z.object({
  ...eventDetails,
  allDay: z.boolean().optional(),
  /** An IANA name. When absent, the source's zone applies. */
  timezone: z.string().optional(),
  address: z.string().optional(),
  town: z.string().optional(),
  organiser: z.string().optional(),
  price: z.string().optional(),
  url: z.string().optional(),
  recurrence: recurrenceSchema.optional(),
});
export type EventData = z.infer<typeof eventDataSchema>;

/** An event that a parser read from a calendar or from markup, with no model. */
export const parsedEventSchema = eventDataSchema.extend({ uid: z.string().optional() });
export type ParsedEvent = z.infer<typeof parsedEventSchema>;
