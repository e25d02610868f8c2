import { UsageError } from "@vigie/contracts";
import { exists, instantOf, agenda as loadAgenda, parseLocal, type Status } from "@vigie/records";
import { addDays, DAY_MS, dayOf } from "@vigie/runtime";
import type { Action } from "../../program/action.ts";
import { loadSetup } from "../../setup/setup.ts";
import { print, printJson, table } from "../../terminal/output.ts";
import { withStore } from "../../wiring/store.ts";
import { shortTime } from "./describe.ts";

const DEFAULT_DAYS = 366;
const MAX_YEARS = 100;

function instant(option: string, text: string, zone: string): Date {
  const local = parseLocal(text);
  if (!local || !exists(local))
    throw new UsageError(`${option} takes a date that exists, such as 2027-03-14; got "${text}".`);
  return /T.*(Z|[+-]\d\d:\d\d)$/.test(text) ? new Date(text) : instantOf(local, zone);
}

export const agenda: Action<{ from?: string; to?: string; status?: Status; json?: boolean }> = async (_, options) => {
  const setup = await loadSetup(options);
  const [now, zone] = [setup.clock(), setup.config.timezone];
  const from = instant("--from", options.from ?? dayOf(now, zone), zone);
  const to = instant("--to", options.to ?? addDays(dayOf(from, zone), DEFAULT_DAYS), zone);
  if (to < from) throw new UsageError("--to is before --from, which is today by default.");
  if (to.getTime() - from.getTime() > MAX_YEARS * 366 * DAY_MS)
    throw new UsageError(`Ask for at most ${MAX_YEARS} years.`);
  const status: Status[] = options.status ? [options.status] : ["pending", "published"];
  const entries = await withStore(setup, (db) => loadAgenda(db, { from, to, now, status }));
  const items = entries.map(({ recordId, title, start, end, allDay, venue, record }) => {
    return {
      recordId,
      title,
      start,
      end,
      allDay,
      venue,
      status: record.status,
      source: record.source,
      url: record.url,
    };
  });
  if (options.json) printJson(items);
  else if (items.length === 0) print("No events in that period.");
  else {
    const rows = items.map((item) => [shortTime(item.start), item.title, item.venue ?? "", item.status, item.recordId]);
    print(table(["when", "title", "venue", "status", "id"], rows));
  }
  return 0;
};
