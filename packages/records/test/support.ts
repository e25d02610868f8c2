import { configSchema, pageRef } from "@vigie/contracts";
import { readEvents } from "@vigie/scripted";
import { testClock, testStore } from "../../../test/support/fixtures.ts";
import { agenda, applyReadings, decide, listRecords, taskOf, undo } from "../src/index.ts";

export const timezone = "Europe/Zurich";
export const configOf = (tasks = {}) => configSchema.parse({ timezone, tasks });
const plainConfig = configOf();

/** A reading of `text`. The model's answer is `records`, or else what the scripted model makes of the text. */
export function readingOf(text, now, options = {}) {
  const {
    source = "school",
    path = "/agenda",
    config = plainConfig,
    task = "events",
    records,
    events,
    ...rest
  } = options;
  const { defaults = {}, autoPublish = false, ...reading } = rest;
  const url = `https://${source}.example${path}`;
  const built = taskOf(config, task);
  return {
    runId: now.toISOString(),
    page: pageRef(source, url),
    source: { key: source, url, task, defaults, autoPublish },
    task: built,
    timezone,
    fetchedAt: now,
    text,
    imageHashes: [],
    found: events
      ? { by: "parser", events }
      : { by: "model", records: built.validate(records ?? readEvents(text)).records },
    sameInstructions: true,
    acceptBlind: false,
    ...reading,
  };
}

/** A store with a clock, which starts on Monday 1 March 2027. */
export async function calendar({ config = plainConfig, kind = "postgres" } = {}) {
  const db = await testStore(kind);
  const clock = testClock();
  const moderator = () => ({ now: clock(), actor: "test", config });
  const self = {
    db,
    clock,
    apply: (readings, dryRun = false) =>
      db.transaction().execute((trx) => applyReadings(trx, readings, { now: clock(), dryRun })),
    read: async (text, options) => (await self.apply([readingOf(text, clock(), { config, ...options })]))[0],
    list: async (filter) => (await listRecords(db, { now: clock(), timezone, limit: 500, ...filter })).records,
    async only() {
      const records = await self.list();
      if (records.length !== 1)
        throw new Error(`expected one record: ${JSON.stringify(records.map(({ data }) => data))}`);
      return records[0];
    },
    decide: (...decisions) => decide(db, decisions, moderator()),
    all: async (action) => self.decide(...(await self.list()).map(({ id }) => ({ id, action }))),
    undo: ({ decisionId }) => undo(db, decisionId, moderator()),
    async starts(from, to, status = ["pending", "published"]) {
      const entries = await agenda(db, { from: new Date(from), to: new Date(to), now: clock(), status });
      return entries.map((entry) => entry.start);
    },
  };
  return self;
}

export const codes = ({ flags }) => flags.map((flag) => flag.code);
