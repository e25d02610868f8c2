// The baselines that start from Vigie's own text of each page.
import { configSchema, estimateTokens, sha256 } from "@vigie/contracts";
import { createSourceReader } from "@vigie/fetcher";
import { daysBetween, systemClock } from "@vigie/runtime";
import { readEvents } from "@vigie/scripted";
import { disposed, log } from "../../../test/support/fixtures.ts";
import { OUTPUT_WEIGHT, spendOf } from "../model.ts";

const REREAD_DAYS = 7;

/** Returns a function that fetches a page and gives its whole text. */
export function textFetcher(vigie) {
  const config = configSchema.parse(vigie.config);
  const reader = disposed(createSourceReader({ clock: systemClock, log, env: {}, baseDir: vigie.folder }));
  return async ({ key, url }) => {
    const source = config.sources.find((listed) => listed.key === key);
    let own = null;
    for await (const item of reader.read({ runId: "baseline", source, config, dryRun: true }))
      if (item.url === url) own = item;
    if (own?.kind !== "page") throw new Error(`${url}: ${own?.reason}`);
    return own.snapshot.text;
  };
}

/** Sends a page whole when its hash has changed, or a week after it was last sent. */
export function wholePageMethod(call, requestOf) {
  const last = new Map();
  const method = {
    spend: 0,
    async visit({ url, text }, today) {
      const [hash, before] = [sha256(text), last.get(url)];
      if (before?.hash === hash && daysBetween(before.day, today) < REREAD_DAYS) return;
      last.set(url, { hash, day: today });
      const usage = await call(requestOf({ url, text }, today));
      method.spend += spendOf(usage);
    },
  };
  return method;
}

/** Each line that a page ever shows is read once and each event answered once, with no instructions. */
export function floorMethod() {
  const seen = new Set();
  const method = {
    spend: 0,
    visit({ url, text }) {
      const fresh = text.split("\n").filter((line) => seen.size < seen.add(`${url} ${line}`).size);
      const events = readEvents(fresh.join("\n"));
      method.spend += estimateTokens(fresh.join("\n"));
      if (events.length > 0) method.spend += OUTPUT_WEIGHT * estimateTokens(JSON.stringify(events));
    },
  };
  return method;
}
