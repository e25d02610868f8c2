import { randomBytes } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DAY_MS } from "@vigie/runtime";
import { outOfCredit, startMailbox, startScriptedModel, startSite } from "@vigie/scripted";
import { stringify } from "yaml";
import { pagesOn, readsSampleSites, SCHOOLS } from "../demo/sample-sites.ts";
import type { Action } from "../program/action.ts";
import { loadSetup } from "../setup/setup.ts";
import { plain, print, styled } from "../terminal/output.ts";
import { withPipeline } from "../wiring/pipeline.ts";
import { terminationSignal } from "../wiring/signals.ts";
import { performRun } from "./run.ts";

const FIRST_RUN = Date.parse("2027-03-01T11:00:00+01:00");

const DAYS = [
  { story: "Every page is new, so every page is read.", script: readsSampleSites, exitStatus: 0 },
  { story: "One school has added an event. The other pages cost nothing.", script: readsSampleSites, exitStatus: 0 },
  { story: "Three pages have changed, and the model account is out of credit.", script: outOfCredit, exitStatus: 1 },
  {
    story: "The credit is back. The three pages that nobody read yesterday are read.",
    script: readsSampleSites,
    exitStatus: 0,
  },
];

function configFor(siteUrl: string, modelUrl: string) {
  return {
    timezone: "Europe/Zurich",
    providers: [
      {
        name: "scripted-model",
        api: "anthropic",
        model: "claude-sonnet-5-6",
        baseUrl: modelUrl,
        apiKeyEnv: "DEMO_KEY",
      },
    ],
    sources: Object.keys(SCHOOLS).map((key) => ({ key, url: `${siteUrl}/${key}` })),
    alerts: { email: { to: "owner@example.org", from: "vigie@example.org" } },
    budget: { monthlyUsd: 20 },
    fetch: { allowPrivate: ["127.0.0.1"] },
  };
}

/** Drives the real pipeline as a user would, with a configuration, an environment and a calendar of its own. */
export const demo: Action<object> = async () => {
  const signal = terminationSignal();
  const folder = await mkdtemp(join(tmpdir(), "vigie-demo-"));
  const [site, model, mailbox] = await Promise.all([startSite(), startScriptedModel(), startMailbox()]);
  try {
    const config = join(folder, "vigie.yaml");
    await writeFile(config, stringify(configFor(site.url, model.url)));
    const token = randomBytes(12).toString("hex");
    const processEnv = {
      DEMO_KEY: "not-a-real-key",
      SMTP_URL: mailbox.url,
      VIGIE_TOKEN: token,
      PORT: process.env.PORT ?? "0",
    };
    let shiftMs = 0;
    const setup = await loadSetup(
      { config },
      { processEnv, logLevel: "error", clock: () => new Date(Date.now() + shiftMs) },
    );
    print(
      styled("bold", "Four days of Vigie, in March 2027"),
      "The model is scripted: no real model is called and nothing is spent, so this shows nothing of how well one reads.",
      "The six dance schools are made up and served from this machine. The fetching, the SDK, the store and the mail are real.",
    );

    await withPipeline(setup, async (pipeline) => {
      for (const [index, { story, script, exitStatus }] of DAYS.entries()) {
        shiftMs = FIRST_RUN + index * DAY_MS - Date.now();
        for (const [path, page] of pagesOn(index + 1)) site.pages.set(path, page);
        model.script = script;
        print("", styled("bold", `Day ${index + 1}. ${story}`), "");
        const status = await performRun(setup, pipeline, {}, { signal });
        if (status !== exitStatus) throw new Error(`day ${index + 1} ended with status ${status}, not ${exitStatus}`);
        for (const { subject = "", text = "" } of mailbox.mails.splice(0)) {
          const lines = [`Subject: ${subject}`, "", ...text.trimEnd().split("\n")];
          print(
            "",
            styled("bold", "The mail that the owner received"),
            ...lines.map((line) => `  │ ${plain(line)}`.trimEnd()),
          );
        }
      }
    });

    print("", "For a real page: ANTHROPIC_API_KEY=… vigie run URL. For your own list: vigie init.");
    if (!process.stdout.isTTY) return 0;
    const { host } = await import("../wiring/host.ts");
    await host(setup, "all", signal, ({ url }) =>
      print(
        "",
        `Review these records at ${styled("bold", url)}`,
        `Sign in with ${styled("bold", token)}. Ctrl-C ends the demo and deletes its data.`,
      ),
    );
    return 0;
  } finally {
    await Promise.all([site.close(), model.close(), mailbox.close()]);
    await rm(folder, { recursive: true, force: true });
  }
};
