// Eight weeks of a community calendar, paid for by Vigie and by the alternatives. See docs/benchmarks.md.
import { addDays } from "@vigie/runtime";
import { readEvents, startScriptedModel } from "@vigie/scripted";
import { disposed } from "../test/support/fixtures.ts";
import { installation } from "../test/support/installation.ts";
import { chromiumProgram } from "../test/support/system-packages.ts";
import { shortRequest } from "./peers/short-prompt.js";
import { answersAnyone, caller, requestBuilder, spendOf } from "./support/model.ts";
import { newEvent } from "./support/pages/listing.ts";
import { runPeer } from "./support/peers.ts";
import { servePages, sourcesOf } from "./support/sites.ts";
import { causeOf, costsOf, total } from "./support/spend/meter.ts";
import { floorMethod, textFetcher, wholePageMethod } from "./support/spend/whole-page.ts";

const FIRST_DAY = "2027-03-01";
const DAYS_BETWEEN_EVENTS = 21;
const COUNTERS = 2;

/** A day's edits. Every version also stays at an address of its own, for the peers. */
function edit(page, index, today) {
  const isFirstDay = today === FIRST_DAY;
  page.hasNewEvent = !isFirstDay && page.draw.random() < 1 / DAYS_BETWEEN_EVENTS;
  if (page.hasNewEvent) page.events.push(newEvent(page.draw, today));
  if (index < COUNTERS) {
    page.visitors = (page.visitors ?? 48_000) + page.draw.between(5, 90);
    page.footnote = `<p>Nombre de visiteurs : ${page.visitors}</p>`;
  }
  if (isFirstDay || page.hasNewEvent || index < COUNTERS) {
    page.publish();
    page.versions = [...(page.versions ?? []), { url: page.publish(`/${page.key}-${today}`), days: 0 }];
    page.text = undefined;
  }
  page.versions.at(-1).days += 1;
}

/** The upcoming events that only one of the two has: Vigie's records, and a reading of each whole text. */
function differences(records, pages, today) {
  const lines = (source, events) =>
    events
      .filter(({ start }) => start >= today)
      .map(({ title, start, venue }) => `${source} ${start} ${title}, ${venue}`);
  const whole = new Set(pages.flatMap(({ key, text }) => lines(key, readEvents(text))));
  const hidden = pages.flatMap(({ key, events }) => lines(key, events)).filter((line) => !whole.has(line));
  const held = records.flatMap(({ source, data, flagCodes }) =>
    flagCodes.includes("gone") ? [] : lines(source, [data]),
  );
  const extra = held.filter((line) => !whole.delete(line));
  return [
    ...hidden.map((line) => `not in the text: ${line}`),
    ...extra.map((line) => `extra: ${line}`),
    ...[...whole].map((line) => `missing: ${line}`),
  ];
}

/** They keep nothing from one day to the next, so a version costs the same on each day that it is online. */
async function peerSpends(pages, days, model) {
  const versions = new Map(pages.flatMap((page) => page.versions.map(({ url, days }) => [url, days])));
  const crawled = await runPeer("crawlee", { urls: [...versions.keys()], model });
  const crawlee = crawled.pages.reduce((sum, { url, usage }) => sum + spendOf(usage) * versions.get(url), 0);
  model.requests.length = 0;
  const { path: executablePath, env } = chromiumProgram();
  const urls = pages.map((page) => page.versions[0].url);
  await runPeer("llm-scraper", { urls, model, executablePath, env: { LD_LIBRARY_PATH: env.LD_LIBRARY_PATH } });
  return { crawlee, scraper: total(costsOf(model.requests)) * days };
}

export default async function spend({ corpus, quick, figure }) {
  const [count, days] = quick ? [10, 9] : [42, 56];
  const pages = await servePages(count, { corpus, today: FIRST_DAY });
  const vigie = await installation("embedded");
  vigie.configure({ sources: sourcesOf(pages) });
  await vigie.start("serve");
  const model = disposed(await startScriptedModel(answersAnyone));
  const fetchText = textFetcher(vigie);
  const methods = {
    long: wholePageMethod(caller(model), requestBuilder(vigie, "events")),
    short: wholePageMethod(caller(model), ({ text }, today) => shortRequest(text, today)),
    floor: floorMethod(),
  };

  const costs = [];
  let equalDays = 0;
  for (let day = 0; day < days; day++) {
    const today = addDays(FIRST_DAY, day);
    vigie.setTime(`${today}T10:00:00Z`);
    for (const [index, page] of pages.entries()) {
      edit(page, index, today);
      page.text ??= await fetchText(page);
      for (const method of Object.values(methods)) await method.visit(page, today);
    }
    const { results } = await vigie.run();
    for (const cost of costsOf(vigie.model.requests.splice(0))) {
      const isIt = ({ url }) => url === cost.url;
      const cause = causeOf(results.find(isIt).reason, pages.find(isIt)?.hasNewEvent);
      costs.push({ ...cost, cause, reading: `${today} ${cost.url}` });
    }
    const wrong = differences((await vigie.vigie("records", "--json")).json, pages, today);
    if (wrong.length === 0) equalDays += 1;
    else console.log(`    ${today}, ${wrong.length} differences: ${wrong.slice(0, 3).join("; ")}`);
  }

  const unit = "tokens";
  const own = total(costs);
  figure(`Vigie, ${count} ${corpus ? "saved" : "sample"} pages over ${days} days`, own, { unit });
  for (const cause of new Set(costs.map(({ cause }) => cause))) {
    const some = costs.filter((cost) => cost.cause === cause);
    figure(`  ${cause} (${new Set(some.map(({ reading }) => reading)).size})`, total(some), { unit });
  }
  for (const part of ["instructions", "text", "answers"])
    figure(`  of all that, ${part}`, total(costs, [part]), { unit });
  figure("Days on which its records equal those of reading every page whole", equalDays, { atLeast: days });
  const { long, short, floor } = methods;
  figure("Whole-page hash and weekly re-read, with Vigie's instructions", long.spend, { unit });
  figure("The same, with short instructions", short.spend, { unit });
  figure("Floor: each line read once, no instructions", floor.spend, { unit });
  figure("Times less than the whole-page hash with Vigie's instructions", long.spend / own);
  figure("Times less than the cheaper of the two", Math.min(long.spend, short.spend) / own, {
    atLeast: quick ? undefined : 2.5,
  });
  const { crawlee, scraper } = await peerSpends(pages, days, model);
  figure("Crawlee and Turndown, every day", crawlee, { unit });
  figure(`llm-scraper, markdown mode: the first day, times ${days}`, scraper, { unit });
}
