import { randomUUID } from "node:crypto";
import { counted, type ProviderConfig, runIdAt, UsageError } from "@vigie/contracts";
import { all } from "@vigie/extractor";
import { createLlm, NO_PROVIDER, providersOf } from "@vigie/llm";
import type { Action } from "../program/action.ts";
import { loadSetup, type Setup } from "../setup/setup.ts";
import { plain, print, printError, printJson } from "../terminal/output.ts";
import { terminationSignal } from "../wiring/signals.ts";
import { withStore } from "../wiring/store.ts";
import { convertPages } from "./eval/convert.ts";
import { loadFolder } from "./eval/folder.ts";
import { readPage } from "./eval/read-page.ts";
import { describeResults, type ProviderResult, pageResult, providerResult } from "./eval/report.ts";

/** Someone is waiting at a terminal, so a provider that is down is given less time than in a run. */
const GIVE_UP_AFTER_MS = 15_000;

function chosenProviders({ config, env }: Setup, names: string[] | undefined): ProviderConfig[] {
  const providers = providersOf(config, env);
  if (providers.length === 0) throw new UsageError(NO_PROVIDER);
  const known = providers.map(({ name }) => name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UsageError(`No provider is named "${unknown}". There are: ${known.join(", ")}`);
  return providers.filter(({ name }) => names?.includes(name) ?? true);
}

export const evaluate: Action<{ provider?: string[]; json?: boolean }> = async ([path = ""], options) => {
  const setup = await loadSetup(options);
  const { config, clock, log, env } = setup;
  const providers = chosenProviders(setup, options.provider);
  const folder = await loadFolder(path, config);
  const now = clock();
  const runId = runIdAt(now, randomUUID().slice(0, 8));
  const pages = await convertPages(setup, folder, runId);
  const signal = terminationSignal();

  const results: ProviderResult[] = [];
  await withStore(setup, async (db) => {
    const llm = createLlm({ db, clock, log, env }, { giveUpAfterMs: GIVE_UP_AFTER_MS });
    try {
      // One after the other, since two models on one machine would slow each other.
      for (const provider of providers) {
        if (process.stderr.isTTY) printError(`${plain(provider.name)} is reading ${counted(pages.length, "page")}…`);
        const trial = { runId, llm, config: { ...config, providers: [provider] }, now, signal };
        const scored = await all(pages.map(async (page) => pageResult(page, await readPage(trial, page))));
        results.push(providerResult(provider, scored));
      }
    } finally {
      await llm.close();
    }
  });
  if (options.json) printJson({ providers: results, unlabelled: folder.unlabelled });
  else print(describeResults(results, folder.unlabelled).join("\n"));
  return results.some(({ pages }) => pages.notRead > 0) ? 1 : 0;
};
