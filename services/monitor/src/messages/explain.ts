import { type Alert, type AlertKind, type Config, clip } from "@vigie/contracts";
import { type Env, redactor } from "@vigie/runtime";
import type { Finding } from "../judge/finding.ts";
import type { Moment } from "../moment.ts";
import { english } from "./en.ts";
import { french } from "./fr.ts";
import type { Formats, Wording } from "./wording.ts";

const MAX_LINE_LENGTH = 500;

export interface Language extends Wording, Formats {}

export function languageOf({ locale, timezone }: Pick<Config, "locale" | "timezone">): Language {
  const wording = locale === "fr" ? french : english;
  const usd = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
  return {
    ...wording,
    time(time) {
      const text = time.toLocaleString(wording.tag, { timeZone: timezone, dateStyle: "long", timeStyle: "short" });
      return locale === "fr" ? text.replace(/^1 /, "1er ") : text;
    },
    usd: (amount) => amount.toLocaleString(wording.tag, { ...usd, maximumFractionDigits: amount < 1 ? 4 : 2 }),
  };
}

/** Outside text as one bounded line with no secret: it cannot start a header, pose as a step or reverse its line. */
export function quoted(text: string, env: Env): string {
  const line = redactor(env)(text).replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ");
  return clip(line.trim(), MAX_LINE_LENGTH);
}

export function explain<Kind extends AlertKind>(finding: Finding<Kind>, language: Language, env: Env) {
  const lines = finding.proofs.map(({ label, text, pages }) => ({
    label: quoted(label, env) + (pages === undefined ? "" : ` (${language.pages(pages)})`),
    text: quoted(text, env),
  }));
  const more = finding.morePages ? language.andMore(finding.morePages) : undefined;
  return { ...language.alerts[finding.kind](finding.facts, language), lines, more };
}

/** For reports, incidents and events, which are in English like the command. */
export function alertOf(finding: Finding, { config, env }: Moment): Alert {
  const { title, text, lines, more, steps } = explain(finding, languageOf({ ...config, locale: "en" }), env);
  const proof = [...lines.map((line) => `${line.label}: ${line.text.replace(/\.$/, "")}`), ...(more ? [more] : [])];
  const sentences = [`${title}.`, text, ...(proof.length > 0 ? [`${proof.join("; ")}.`] : []), ...steps];
  return { kind: finding.kind, level: finding.level, message: sentences.join(" ") };
}
