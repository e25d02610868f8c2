import { resolve } from "node:path";
import { counted, isTimeZone, UsageError } from "@vigie/contracts";
import { loadEventFileReader } from "@vigie/fetcher";
import { type ImportCounts, type ImportedEvent, importEvents } from "@vigie/records";
import type { Action } from "../program/action.ts";
import { loadSetup } from "../setup/setup.ts";
import { plain, print, printError, printJson, table } from "../terminal/output.ts";
import { withPublishing } from "../wiring/push-changes.ts";

interface ImportOptions {
  dryRun?: boolean;
  json?: boolean;
  timezone?: string;
  dates?: "dmy" | "mdy";
  encoding?: string;
  delimiter?: string;
}

export const importFile: Action<ImportOptions> = async ([name = ""], options) => {
  const setup = await loadSetup(options);
  const { timezone = setup.config.timezone, dryRun = false } = options;
  if (!isTimeZone(timezone)) throw new UsageError("--timezone takes an IANA zone name, such as Europe/Zurich");
  const { readEventFile } = await loadEventFileReader();
  const file = await readEventFile(resolve(name), {
    zone: timezone,
    order: options.dates,
    encoding: options.encoding,
    delimiter: options.delimiter,
    fields: setup.config.tasks.events?.fields ?? {},
    encodingOption: "--encoding",
  });
  if ("problem" in file) throw new UsageError(`${name}: ${file.problem}`);

  const { events, badRows, notes } = file;
  const counts = dryRun
    ? undefined
    : await withPublishing(setup, (db) => importEvents(db, events, { timezone, now: setup.clock() }));
  if (options.json) printJson({ dryRun, read: events.length, ...(counts ?? { events }), badRows, notes });
  else {
    for (const { place, reason } of badRows) printError(plain(`${name}, ${place}: ${reason}`));
    const leftOut =
      badRows.length > 0 ? [`Left out ${counted(badRows.length, "bad row")}; correct and import the file again.`] : [];
    print(counts ? summary(counts) : preview(events), ...leftOut, ...notes.map((note) => plain(`Note: ${note}`)));
  }
  return badRows.length > 0 ? 1 : 0;
};

function summary({ created, updated, unchanged, merged }: ImportCounts): string {
  const replaced =
    merged > 0 ? ` ${counted(merged, "record")} already read from a page joined its imported event.` : "";
  return `${counted(created, "event")} created, ${updated} updated, ${unchanged} unchanged.${replaced}`;
}

function preview(events: ImportedEvent[]): string {
  const rows = events.map((event) => [
    event.start,
    event.end ?? "",
    event.timezone ?? "",
    event.title,
    event.venue ?? "",
    [event.status ?? "published", event.state, event.recurrence && "recurring"].filter(Boolean).join(", "),
  ]);
  const listing = table(["START", "END", "ZONE", "TITLE", "VENUE", "STATUS"], rows);
  return `${listing}\n\n${counted(events.length, "event")} read. This was a dry run: nothing was stored.`;
}
