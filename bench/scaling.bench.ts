import { setTimeout as sleep } from "node:timers/promises";
import { readsEvents } from "@vigie/scripted";
import { installation } from "../test/support/installation.ts";
import { addSchools } from "../test/support/schools.ts";

const MODEL_MS = 3000;

async function timedRun(pages, extractors) {
  const vigie = await installation("services");
  addSchools(vigie, pages);
  await vigie.startServices(["fetcher", "monitor"]);
  for (let index = 0; index < extractors; index++) {
    vigie.env.ANTHROPIC_API_KEY = `dummy-key-of-${index}`;
    await vigie.start("service", "extractor");
  }
  vigie.model.script = async (request) => {
    await sleep(MODEL_MS);
    return readsEvents(request);
  };
  const since = performance.now();
  const report = await vigie.run();
  const seconds = (performance.now() - since) / 1000;
  if (report.pages.read !== pages) throw new Error(`only ${report.pages.read} of ${pages} pages were read`);
  const shares = new Map();
  for (const { headers } of vigie.model.requests)
    shares.set(headers.authorization, (shares.get(headers.authorization) ?? 0) + 1);
  return { seconds, shares: [...shares.values()] };
}

export default async function scaling({ quick, figure, scoped }) {
  const pages = quick ? 128 : 512;
  const one = await scoped(() => timedRun(pages, 1));
  const four = await scoped(() => timedRun(pages, 4));
  figure(`${pages} pages, a model that takes ${MODEL_MS / 1000} s, one extractor`, one.seconds, { unit: "s" });
  figure("The same, four extractors", four.seconds, { unit: "s" });
  figure("Times as fast", one.seconds / four.seconds, { atLeast: quick ? undefined : 3.6 });
  figure("Fewest pages read by one of the four", Math.min(...four.shares));
  figure("Most", Math.max(...four.shares));
}
