import { clip, counted } from "@vigie/contracts";
import type { ImportedEvent } from "@vigie/records";
import { describeError } from "@vigie/runtime";
import { fewNotes } from "../../calendar/event-values.ts";
import { readCalendar } from "../../calendar/parse-calendar.ts";
import type { DateOrder } from "../../markup/read-date.ts";
import { type FileOptions, FileProblem, wholeText } from "../decoded-text.ts";
import { formatOf } from "../table.ts";
import { isEventHeader, mapColumns, type Part } from "./columns.ts";
import { dateOrderOf } from "./date-order.ts";
import { csvRows, type EventRows, jsonRows } from "./event-rows.ts";
import { cellsOf, isYes, type RowContext, rowEvent } from "./row-event.ts";

export interface EventFileOptions extends FileOptions, Pick<RowContext, "zone" | "fields"> {
  order?: DateOrder;
}

export interface EventFile {
  events: ImportedEvent[];
  /** `place` is a line, or an item of a JSON list. */
  badRows: { place: string; reason: string }[];
  notes: string[];
}

/** The events of an iCalendar, CSV or JSON file. A bad row costs only itself; after a `problem` none is returned. */
export async function readEventFile(path: string, options: EventFileOptions): Promise<EventFile | { problem: string }> {
  try {
    const format = formatOf(path);
    if (format !== "calendar") return fromRows(await (format === "csv" ? csvRows : jsonRows)(path, options), options);
    const calendar = readCalendar(await wholeText(path, options), options.zone);
    if ("problem" in calendar) return calendar;
    return {
      events: calendar.events.map(({ event }) => event),
      badRows: calendar.rejected.map(({ line, title, reason }) => ({
        place: `line ${line}`,
        reason: `"${title}": ${reason}`,
      })),
      notes: fewNotes(calendar.notes),
    };
  } catch (error) {
    if (error instanceof FileProblem) return { problem: error.message };
    throw error;
  }
}

function fromRows({ columns: names, rows }: EventRows, { zone, fields, order: given }: EventFileOptions): EventFile {
  if (rows.length === 0) throw new FileProblem("the file has no rows of events");
  if (!isEventHeader(names)) {
    throw new FileProblem(
      `the file needs columns named title and start (or date); it has: ${clip(names.join(", "), 300)}`,
    );
  }
  const columns = mapColumns(names, Object.keys(fields));
  const dates = rows.flatMap((row) =>
    "cells" in row
      ? (["start", "end"] as const)
          .flatMap((part) => cellsOf(row.cells, columns, part))
          .map((text) => ({ place: row.place, text }))
      : [],
  );
  const { order, note } = given ? { order: given, note: undefined } : dateOrderOf(dates);
  const file: EventFile = { events: [], badRows: [], notes: note ? [note] : [] };
  const firstPlaces = new Map<string, string>();
  let [privateCount, customCount] = [0, 0];

  for (const row of rows) {
    try {
      if ("problem" in row) throw new Error(row.problem);
      const cell = (part: Part) => cellsOf(row.cells, columns, part)[0];
      if (isYes(cell("private"))) privateCount++;
      else if ((cell("task") || "events") !== "events") customCount++;
      else {
        const event = rowEvent(row.cells, { columns, order, zone, fields });
        const first = event.uid && firstPlaces.get(event.uid);
        if (first)
          throw new Error(`the id "${clip(event.uid ?? "", 60)}" is already on ${first}; give each event its own`);
        if (event.uid) firstPlaces.set(event.uid, row.place);
        file.events.push(event);
      }
    } catch (error) {
      file.badRows.push({ place: row.place, reason: describeError(error) });
    }
  }
  if (privateCount > 0) file.notes.push(`left out ${counted(privateCount, "event")} marked private`);
  if (customCount > 0) file.notes.push(`left out ${counted(customCount, "record")} of tasks other than events`);
  if (columns.unused.length > 0) file.notes.push(`columns not imported: ${clip(columns.unused.join(", "), 300)}`);
  return file;
}
