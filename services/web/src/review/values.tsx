import {
  eventOf,
  type FieldChange,
  isEvent,
  localAt,
  occurrences,
  type RecordView,
  ruleParts,
  ruleProblem,
  untilWall,
  writeRule,
} from "@vigie/records";
import { toText } from "rrule-temporal/totext";
import { ALL_TIME, comingYear, listedOccurrences, placeOf } from "../public/item.ts";
import { whenText } from "../public/words.ts";
import { useVisit } from "../ui/document.tsx";
import { shortDay } from "../ui/format.ts";
import { Outside } from "../ui/parts.tsx";

const NEXT_DATES = 4;
/** What an event's summary says in its own words. The owner's fields are listed after it. */
const SUMMARISED = new Set(
  "title start end allDay timezone venue address town organiser price url description state recurrence uid".split(" "),
);

function valueText(value: unknown): string {
  if (typeof value === "string") return value.replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)$/, "$1 $2");
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  if (typeof value !== "object" || value === null) return `${value}`;
  return Object.entries(value)
    .map(([name, inner]) => `${name}: ${valueText(inner)}`)
    .join("; ");
}

/** When it first takes place. A date that does not exist is shown as it was given. */
export function firstWhen(record: RecordView): string {
  if (!isEvent(record)) return "";
  const [first] = occurrences({ ...eventOf(record), recurrence: undefined }, ALL_TIME);
  return first ? whenText(first, "en") : valueText(record.data.start);
}

/** "every week on Wednesday until 2027-06-30". */
function ruleText(rule: string, start: string): string {
  const { UNTIL, ...parts } = ruleParts(rule);
  const words = toText(`DTSTART:${start.slice(0, 10).replaceAll("-", "")}T000000Z\nRRULE:${writeRule(parts)}`, "en");
  return UNTIL ? `${words} until ${localAt(untilWall(UNTIL, "UTC"), false)}` : words;
}

function Repeats({ record }: { record: RecordView }) {
  const { now, config } = useVisit();
  const { start, recurrence = {}, timezone = config.timezone } = eventOf(record);
  const { rule, exceptions = [] } = recurrence;
  const year = comingYear({ now, timezone });
  const season = { from: year.from, to: new Date((3 * year.from.getTime() + year.to.getTime()) / 4) };
  const next = listedOccurrences(record, season).filter(({ state }) => !state);
  const days = (dates: string[]) =>
    dates
      .slice(0, NEXT_DATES)
      .map((date) => shortDay(date.slice(0, 10)))
      .join(", ") + (dates.length > NEXT_DATES ? "…" : "");
  return (
    <p>
      Repeats {rule && (ruleProblem(rule, start, timezone) ? rule : ruleText(rule, start))}
      {exceptions.length > 0 && `, except ${days(exceptions.filter((date) => !Number.isNaN(Date.parse(date))))}`}
      {next.length > 0 && <span class="muted"> · next {days(next.map((occurrence) => occurrence.start))}</span>}
    </p>
  );
}

export function Values({ record }: { record: RecordView }) {
  const { config } = useVisit();
  const event = isEvent(record) ? eventOf(record) : undefined;
  const others = Object.entries(record.data).filter(([name]) => !event || !SUMMARISED.has(name));
  const details = event && [placeOf(record, event), event.organiser, event.price].filter(Boolean).join(" · ");
  return (
    <>
      {event && (
        <p class="strong">
          {firstWhen(record)} {event.timezone !== config.timezone && <span class="muted">({event.timezone})</span>}
        </p>
      )}
      {event?.recurrence && <Repeats record={record} />}
      {details && <p>{details}</p>}
      {event?.description && <p class="muted">{event.description}</p>}
      {event?.url && (
        <p class="small">
          <Outside url={event.url} />
        </p>
      )}
      {others.length > 0 && (
        <dl class="values">
          {others.map(([name, value]) => (
            <>
              <dt>{name}</dt>
              <dd>{valueText(value)}</dd>
            </>
          ))}
        </dl>
      )}
    </>
  );
}

export function Difference({ changes }: { changes: FieldChange[] }) {
  return (
    <dl class="values">
      {changes.map(({ field, before, after }) => (
        <>
          <dt>{field}</dt>
          <dd>
            {before !== undefined && (
              <del>
                <span class="unseen">was </span>
                {valueText(before)}
              </del>
            )}{" "}
            {after !== undefined && (
              <ins>
                <span class="unseen">now </span>
                {valueText(after)}
              </ins>
            )}
          </dd>
        </>
      ))}
    </dl>
  );
}
