import { counted } from "@vigie/contracts";
import { FLAG_CODES, getRecords, listRecords, type RecordView } from "@vigie/records";
import { z } from "zod";
import type { WebContext } from "../context.ts";
import { useVisit } from "../ui/document.tsx";
import { numberText, withQuery } from "../ui/format.ts";
import { ownerPage } from "../ui/owner-page.tsx";
import { Link, Pager, pageNumberSchema, Tabs } from "../ui/parts.tsx";
import { filterSchema } from "./filter.ts";
import { DecisionForm, RecordCard } from "./record-card.tsx";

const PAGE_SIZE = 25;
/** Beyond this a menu is of no use; a source's page links to its records. */
const MAX_SOURCE_CHOICES = 300;
const SHOWN = { waiting: "To review", published: "Published", rejected: "Rejected", all: "All" };
const KEYS = {
  "j k": "move",
  a: "approve",
  r: "reject",
  e: "edit",
  m: "merge",
  x: "select",
  v: "open the page",
  u: "undo",
  "/": "search",
};

const querySchema = filterSchema.extend({
  show: z.enum(["published", "rejected", "all"]).optional(),
  page: pageNumberSchema,
});
type Query = Omit<z.infer<typeof querySchema>, "page">;

export function ReviewTabs({ current, query }: { current: string; query?: Query }) {
  const lists = Object.entries(SHOWN).map(([show, text]) => ({
    to: withQuery("/review", { ...query, show: show === "waiting" ? undefined : show }),
    text,
    current: show === current,
  }));
  return <Tabs label="Lists" tabs={[...lists, { to: "/history", text: "History", current: current === "history" }]} />;
}

function Menu({ name, label, value, options }: { name: string; label: string; value?: string; options: string[][] }) {
  return (
    <select name={name} aria-label={label}>
      {options.map(([option, text = option]) => (
        <option value={option} selected={option === (value ?? "")}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Filters({ query }: { query: Query }) {
  const { base, config } = useVisit();
  const keys = config.sources.length > MAX_SOURCE_CHOICES ? [] : config.sources.map((source) => source.key);
  const sources = [...new Set([...keys, ...(query.source ? [query.source] : [])])].map((key) => [key]);
  const tasks = [...new Set(["events", ...Object.keys(config.tasks)])].map((task) => [task]);
  const flags = FLAG_CODES.map((code) => [code, code.replaceAll("_", " ")]);
  return (
    <search>
      <form action={`${base}/review`} class="row filters">
        {query.show && <input type="hidden" name="show" value={query.show} />}
        <input
          type="search"
          name="search"
          value={query.search}
          placeholder="Search"
          aria-label="Search"
          maxlength={200}
          data-key="/"
        />
        <Menu name="source" label="Source" value={query.source} options={[["", "Source"], ...sources]} />
        <Menu name="flag" label="Flag" value={query.flag} options={[["", "Flag"], ["any", "any flag"], ...flags]} />
        {tasks.length > 1 && <Menu name="task" label="Task" value={query.task} options={[["", "Task"], ...tasks]} />}
        <Menu
          name="when"
          label="Dates"
          value={query.when}
          options={[
            ["", "Upcoming"],
            ["ended", "Past"],
          ]}
        />
        <button type="submit">Filter</button>
      </form>
    </search>
  );
}

function Bulk({ records }: { records: RecordView[] }) {
  const clean = records.filter((record) => record.status === "pending" && record.flags.length === 0);
  return (
    <div class="row spread bulk">
      <DecisionForm records={[]} id="bulk" class="row">
        <label class="row needs-script">
          <input type="checkbox" id="pick-all" data-key="*" />
          <span id="picked">Select all</span>
        </label>
        <button type="submit" name="action" value="approve" data-key="a" data-needs="1" aria-label="Approve selected">
          Approve
        </button>
        <button type="submit" name="action" value="reject" data-key="r" data-needs="1" aria-label="Reject selected">
          Reject
        </button>
        <button type="submit" name="action" value="merge" data-key="m" data-needs="2" aria-label="Merge selected">
          Merge
        </button>
      </DecisionForm>
      {clean.length > 1 && (
        <DecisionForm records={clean}>
          <button type="submit" name="action" value="approve">
            Approve {clean.length} unflagged
          </button>
        </DecisionForm>
      )}
    </div>
  );
}

export async function queuePage(c: WebContext) {
  const { db, now, config, base } = c.env;
  const given = Object.entries(c.req.query()).filter(([, value]) => value !== "");
  const { page, ...query } = querySchema.parse(Object.fromEntries(given));
  const { show, when = "current", ...filter } = query;
  const { records, total } = await listRecords(db, {
    ...filter,
    ...(show ? { status: show === "all" ? undefined : show } : { needsReview: true }),
    when,
    now,
    timezone: config.timezone,
    limit: PAGE_SIZE,
    offset: (page - 1) * PAGE_SIZE,
  });
  // Deciding on the last records of the last page empties it.
  if (records.length === 0 && page > 1) {
    return c.redirect(base + withQuery("/review", { ...query, page: Math.ceil(total / PAGE_SIZE) || undefined }), 303);
  }
  const ids = records.flatMap((record) => record.duplicateIds);
  const others = (await getRecords(db, [...new Set(ids)], { now })).filter((other) => !other.mergedInto);
  const filtered = Object.keys(filter).length > 0 || when === "ended";
  return ownerPage(
    c,
    { title: "Review", section: "Review" },
    <>
      <div class="row spread" data-keys>
        <h1>
          {counted(total, "record").replace(/^\d+/, numberText(total))} {show === "all" ? "" : (show ?? "to review")}
        </h1>
        <ReviewTabs current={show ?? "waiting"} query={query} />
      </div>
      <Filters query={query} />
      {records.length > 0 && <Bulk records={records} />}
      <div class="stack">
        {records.map((record) => (
          <RecordCard record={record} duplicates={others.filter(({ id }) => record.duplicateIds.includes(id))} />
        ))}
        {records.length === 0 && (
          <p class="card empty">
            {filtered || show ? "No record matches." : "Nothing waits for review."}{" "}
            {!filtered && !show && <Link to="/">Check that the pages were read.</Link>}
          </p>
        )}
      </div>
      <Pager path="/review" query={query} page={page} more={total > page * PAGE_SIZE} />
      <ul class="keys small muted needs-script" aria-label="Keys">
        {Object.entries(KEYS).map(([key, text]) => (
          <li>
            <kbd>{key}</kbd> {text}
          </li>
        ))}
      </ul>
    </>,
  );
}
