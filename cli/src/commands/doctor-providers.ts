import { randomUUID } from "node:crypto";
import { type ProviderConfig, runIdAt } from "@vigie/contracts";
import { buildPrompt } from "@vigie/extractor";
import { createLlm, type Llm, NO_PROVIDER, type ProviderState, providerStates, providersOf } from "@vigie/llm";
import { taskOf } from "@vigie/records";
import { addDays, dayOf } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import { z } from "zod";
import type { Setup } from "../setup/setup.ts";
import { dollars } from "../terminal/run-report.ts";
import type { Check } from "./doctor-checks.ts";

const answerSchema = z.object({ documents: z.array(z.object({ id: z.string(), records: z.array(z.unknown()) })) });

/** One event a month ahead, so that no model leaves it out as past. The task is the built-in one, without additions. */
function testPage(today: string, timezone: string) {
  const day = addDays(today, 30);
  const date = new Date(day).toLocaleDateString("fr", { dateStyle: "full", timeZone: "UTC" });
  const task = taskOf({ tasks: {} }, "events");
  const text = `Agenda de l'école\n${date}, 20h30 : Soirée lindy hop, Salle des Tilleuls`;
  const start = `${day}T20:30`;
  return {
    prompt: buildPrompt({ task, today, timezone }, [{ text, images: [], url: "https://school.example/agenda" }]),
    accept(answer: unknown) {
      const document = answerSchema.safeParse(answer).data?.documents.find(({ id }) => id === "d1");
      const checked = document ? task.validate(document.records) : { problem: "the answer left the test page out" };
      if ("problem" in checked) return checked;
      const [event, ...others] = checked.records;
      if (others.length === 0 && event?.start === start && /lindy/i.test(String(event.title))) return { value: true };
      const found = checked.records.map((record) => `"${record.title}" at ${record.start}`).join(", ") || "nothing";
      return { problem: `it misread the test page: it found ${found}, not "Soirée lindy hop" at ${start}` };
    },
  };
}

function describeHistory({ lastSuccessAt, lastError, lastWeek }: ProviderState, timeZone: string, now: Date): string[] {
  const when = (time: Date) => time.toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  return [
    `last success: ${lastSuccessAt ? when(lastSuccessAt) : "never"}; ` +
      `last 7 days: ${lastWeek.failures} of ${lastWeek.calls} calls failed`,
    // An error as of now is a missing key, which the probe reports.
    ...(lastError && lastError.at !== now
      ? [`last error: ${when(lastError.at)}, ${lastError.class}: ${lastError.message}`]
      : []),
  ];
}

async function probe(llm: Llm, { config, clock }: Setup, provider: ProviderConfig, priceKnown: boolean) {
  const now = clock();
  const answer = await llm.ask({
    runId: runIdAt(now, randomUUID().slice(0, 8)),
    dryRun: true,
    settings: { ...config, providers: [provider] },
    limits: {},
    work: "probe",
    shares: [{ source: "(doctor)", pageId: "doctor", weight: 1 }],
    secondChance: true,
    ...testPage(dayOf(now, config.timezone), config.timezone),
  });
  const [attempt] = answer.attempts;
  if (answer.kind !== "answered") {
    return { status: "failed", detail: `${provider.model}: ${attempt?.result}: ${attempt?.message}` } as const;
  }
  const price = priceKnown ? `for ${dollars(answer.costUsd)}` : "at an unknown price; give this provider a price";
  const seconds = ((attempt?.latencyMs ?? 0) / 1000).toFixed(1);
  const detail = `${provider.model} read the test page in ${seconds} s, ${price}`;
  return { status: priceKnown ? "ok" : "warning", detail } as const;
}

/** Each provider's health from the ledger, then what it makes of a page whose answer is known. */
export async function checkProviders(setup: Setup, db: Db): Promise<Check[]> {
  const { config, env, clock, log } = setup;
  const providers = providersOf(config, env);
  if (providers.length === 0) return [{ name: "providers", status: "failed", detail: NO_PROVIDER }];
  const now = clock();
  const states = await providerStates(db, config, env, now);
  // A provider that is down is reported, not waited for.
  const llm = createLlm({ db, clock, log, env }, { giveUpAfterMs: 0 });
  try {
    return await Promise.all(
      providers.map(async (provider, index): Promise<Check> => {
        const health = states[index];
        const result = await probe(llm, setup, provider, provider.price !== undefined);
        const notes = health && describeHistory(health, config.timezone, now);
        return { name: `provider ${provider.name}`, ...result, notes, health };
      }),
    );
  } finally {
    await llm.close();
  }
}
