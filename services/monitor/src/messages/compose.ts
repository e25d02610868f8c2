import { randomUUID } from "node:crypto";
import { type AlertKind, type Config, localTimeSchema, type Notice, type RunSummary } from "@vigie/contracts";
import type { RecordView } from "@vigie/records";
import type { Finding } from "../judge/finding.ts";
import type { Moment } from "../moment.ts";
import { explain, type Language, languageOf, quoted } from "./explain.ts";
import type { Message, Section } from "./message.ts";

export const MAX_LISTED = 50;

export interface News {
  alerts: { finding: Finding; since: Date; reminder: boolean }[];
  recoveries: { kind: AlertKind; since: Date }[];
  notices?: Notice[];
  summary?: RunSummary;
}

/** An event's wall-clock time, whatever its offset. A custom record's `start` may be any text, and stays as it is. */
function localTime(start: string, { tag }: Language): string {
  const local = start.slice(0, "2027-03-13T20:30".length);
  if (!localTimeSchema.safeParse(local).success) return start;
  const hour = local.includes("T") && ({ hour: "2-digit", minute: "2-digit" } as const);
  const day = { timeZone: "UTC", weekday: "short", day: "numeric", month: "short", year: "numeric" } as const;
  return new Date(hour ? `${local}Z` : local).toLocaleString(tag, { ...day, ...hour });
}

function messageOf(subject: string, sections: Section[], config: Config, link: { label: string; path: string }) {
  const { stepsHeading, colon } = languageOf(config);
  const base = config.web.url?.replace(/\/?$/, "/");
  return {
    id: randomUUID(),
    locale: config.locale,
    subject: `[Vigie] ${subject}`,
    sections,
    stepsHeading,
    colon,
    link: base === undefined ? undefined : { label: link.label, url: new URL(link.path, base).href },
  };
}

function listed(lines: Section["lines"], total: number, language: Language) {
  return { lines, more: total > lines.length ? language.andMore(total - lines.length) : undefined };
}

/** All that a run has to say, in one message. Its subject is that of the gravest part. */
export function composeMessage({ alerts, recoveries, notices = [], summary }: News, moment: Moment): Message {
  const { config, env, now } = moment;
  const language = languageOf(config);
  const { tones, colon } = language;
  const parts = alerts
    .toSorted((a, b) => a.finding.level.localeCompare(b.finding.level))
    .map(({ finding, since, reminder }): { prefix?: string; section: Section } => ({
      prefix: reminder ? language.reminder : undefined,
      section: {
        kind: finding.kind,
        tone: finding.level,
        status: `${tones[finding.level]}, ${language.since(language.time(since))}`,
        ...explain(finding, language, env),
      },
    }));
  if (notices.length > 0) {
    const lines = notices.slice(0, MAX_LISTED).map(({ title, start, change, movedTo }) => ({
      label: quoted(`${title}, ${localTime(start, language)}`, env),
      text: quoted(language.change(change, movedTo && localTime(movedTo, language)), env),
    }));
    const section = { ...language.notices(notices.length), ...listed(lines, notices.length, language) };
    parts.push({ section: { tone: "warning", status: tones.warning, ...section } });
  }
  for (const { kind, since } of recoveries) {
    const words = { title: language.recoveries[kind], text: language.lasted(language.time(since), language.time(now)) };
    const section: Section = { kind, tone: "resolved", status: tones.resolved, ...words, lines: [], steps: [] };
    parts.push({ prefix: tones.resolved, section });
  }

  const [first, ...others] = parts;
  const subject = [first?.prefix, first?.section.title].filter(Boolean).join(colon);
  const link = summary
    ? { label: language.links.run, path: `runs/${summary.runId}` }
    : { label: language.links.home, path: "" };
  const sections = parts.map(({ section }) => section);
  return {
    ...messageOf(others.length > 0 ? `${subject} (+${others.length})` : subject, sections, config, link),
    runId: summary?.runId,
    footer: summary && language.run(summary),
  };
}

export function composeDigest({ total, records }: { total: number; records: RecordView[] }, moment: Moment): Message {
  const { config, env } = moment;
  const language = languageOf(config);
  const lines = records.map(({ title, data: { start }, source, flags }) => {
    const details = [typeof start === "string" && localTime(start, language), source, flags[0] && language.flagged];
    return { label: quoted(title, env), text: quoted(details.filter(Boolean).join(" · "), env) };
  });
  const words = language.digest(total);
  const section: Section = { tone: "info", status: language.tones.info, ...words, ...listed(lines, total, language) };
  return messageOf(words.title, [section], config, { label: language.links.review, path: "review" });
}

export function composeTest(config: Config): Message {
  const { test, tones, links } = languageOf(config);
  const section: Section = { tone: "info", status: tones.info, ...test, lines: [] };
  return messageOf(test.title, [section], config, { label: links.home, path: "" });
}
