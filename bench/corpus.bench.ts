// What reaches the model from real saved pages, through the real command. The model is scripted and finds nothing.
import { DAY_MS } from "@vigie/runtime";
import { answerWith } from "@vigie/scripted";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { installation } from "../test/support/installation.ts";
import { loadCorpus, serveCorpus } from "./support/corpus.ts";

const TOKENS_A_PAGE = 190_000 / 56;

const squeezed = (text) => text.replace(/\s+/g, " ");

function report(figure, name, failures, total) {
  figure(name, total - failures.length, { unit: `of ${total}`, atLeast: total });
  for (const failure of failures) console.log(`    ${failure}`);
}

async function installationWith(entries, config = {}) {
  const vigie = await installation();
  vigie.model.script = (request) => answerWith(request, () => []);
  const served = serveCorpus(vigie.site, entries);
  vigie.configure({ sources: served.map(({ file, url }) => ({ key: file, url })), ...config });
  return { vigie, served };
}

async function documents(entries, figure) {
  const { vigie, served } = await installationWith(entries.filter(({ kind }) => /^(page|pdf|feed|wall)$/.test(kind)));
  const { results } = await vigie.run();
  const sent = vigie.takeSent();
  const textOf = ({ url }) => sent.flatMap(({ attributes, text }) => (attributes.url === url ? text : [])).join("\n");
  const resultOf = ({ url }) => results.find((result) => result.url === url);
  const ofKind = (wanted) => served.filter(({ kind }) => kind === wanted);

  const facts = served.flatMap((entry) => {
    const text = squeezed(textOf(entry));
    return (entry.facts ?? entry.items ?? []).map((fact) => ({ ...entry, fact, found: text.includes(squeezed(fact)) }));
  });
  const lost = facts.filter(({ found }) => !found).map(({ file, fact }) => `${file}: ${fact}`);
  report(figure, "Facts of pages and PDFs, and titles of feeds, that reach the model", lost, facts.length);
  const pages = ofKind("page");
  const tokens = pages.reduce((sum, page) => sum + countTokens(textOf(page)), 0);
  figure(`Text of the ${pages.length} pages`, tokens, {
    unit: "tokens (o200k)",
    atMost: Math.round(TOKENS_A_PAGE * pages.length),
  });

  const unless = (outcome, list) =>
    list
      .filter((entry) => resultOf(entry)?.outcome !== outcome)
      .map((entry) => `${entry.file}: ${resultOf(entry)?.reason}`);
  const real = served.filter(({ kind }) => kind !== "wall");
  report(figure, "Walls that are unreachable", unless("unreachable", ofKind("wall")), ofKind("wall").length);
  report(figure, "Real pages, PDFs and feeds that are read", unless("read", real), real.length);
}

async function secondSaves(entries, figure) {
  const seconds = entries.filter(({ sameEventsAs }) => sameEventsAs);
  const firsts = entries.filter(({ file }) => seconds.some(({ sameEventsAs }) => sameEventsAs === file));
  const { vigie } = await installationWith(firsts);
  await vigie.run();
  const paid = [];
  for (const second of seconds) {
    vigie.takeSent();
    serveCorpus(vigie.site, [second], () => `/${second.sameEventsAs}`);
    const { results } = await vigie.run("--source", second.sameEventsAs);
    const isFree = vigie.takeSent().length === 0 && /^(skipped|read)$/.test(results[0]?.outcome);
    if (!isFree) paid.push(`${second.file}: ${results[0]?.reason}`);
  }
  report(figure, "Second saves that cost no model call", paid, seconds.length);
}

/** The installation is in UTC, so that a floating time reads the same as a UTC one. */
function occurrence({ title, start }) {
  const instant =
    start.length === 10 ? start : new Date(/Z|[+-]\d\d:\d\d$/.test(start) ? start : `${start}Z`).toISOString();
  return `${instant} ${squeezed(title).trim()}`;
}

async function calendarDifference(entry) {
  const { vigie } = await installationWith([entry], { timezone: "UTC" });
  const { from, to } = entry.window;
  vigie.setTime(Date.parse(from) - DAY_MS);
  await vigie.run();
  const agenda = await vigie.vigie(
    "agenda",
    "--from",
    from.slice(0, 10),
    "--to",
    to.slice(0, 10),
    "--status",
    "pending",
    "--json",
  );
  // The agenda also lists what began earlier and is still going on.
  const found = agenda.json
    .filter(({ start }) => Date.parse(start) >= Date.parse(from))
    .map(occurrence)
    .sort();
  const expected = entry.events.map(occurrence).sort();
  if (vigie.model.requests.length > 0) return `${entry.file}: a model was called`;
  if (`${found}` === `${expected}`) return [];
  const only = (some, others) => some.filter((item) => !others.includes(item)).slice(0, 3);
  return `${entry.file}: ${found.length} for ${expected.length}; missing ${only(expected, found)}; extra ${only(found, expected)}`;
}

export default async function ({ corpus, quick, figure, scoped }) {
  if (!corpus) {
    console.log("  Needs a folder of saved pages: npm run bench -- corpus --corpus DIR");
    return;
  }
  const entries = loadCorpus(corpus);
  await scoped(() => documents(entries, figure));
  await scoped(() => secondSaves(entries, figure));
  const calendars = entries.filter(({ kind }) => kind === "calendar").slice(0, quick ? 3 : undefined);
  const wrong = [];
  for (const calendar of calendars) wrong.push(await scoped(() => calendarDifference(calendar)));
  report(figure, "Calendars that give exactly their occurrences, with no model", wrong.flat(), calendars.length);
}
