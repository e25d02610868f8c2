import { counted } from "@vigie/contracts";
import { LRUCache } from "lru-cache";

const formats = new LRUCache<string, Intl.DateTimeFormat>({ max: 200 });

/** Building a format takes a hundred times longer than using one. */
export function dateFormat(locale: "en" | "fr", options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  const key = JSON.stringify([locale, options]);
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale === "en" ? "en-GB" : "fr", options);
  formats.set(key, format);
  return format;
}

/** "Mon 1 Mar 2027, 11:00". */
export function instantText(time: Date, timeZone: string): string {
  const day = dateFormat("en", { timeZone, weekday: "short", day: "numeric", month: "short", year: "numeric" });
  return `${day.format(time).replace(",", "")}, ${dateFormat("en", { timeZone, timeStyle: "short" }).format(time)}`;
}

/** "1 Mar", of a calendar day. */
export function shortDay(day: string): string {
  return dateFormat("en", { timeZone: "UTC", day: "numeric", month: "short" }).format(new Date(day));
}

export function durationText(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  const minutes = Math.round(ms / 60_000);
  if (minutes < 60) return counted(minutes, "minute");
  return minutes < 48 * 60 ? counted(Math.round(minutes / 60), "hour") : counted(Math.round(minutes / 1440), "day");
}

export function relativeText(time: Date, now: Date): string {
  const ms = now.getTime() - time.getTime();
  if (Math.abs(ms) < 60_000) return ms >= 0 ? "just now" : "in a moment";
  return ms > 0 ? `${durationText(ms)} ago` : `in ${durationText(-ms)}`;
}

/** A page costs a fraction of a cent, which must not look free. */
export function usdText(usd: number): string {
  if (usd > 0 && usd < 0.001) return "<$0.001";
  return `$${usd.toFixed(usd > 0 && usd < 1 ? 3 : 2)}`;
}

export const numberText = new Intl.NumberFormat("en").format;

/** An address that is safe to link to and to publish: on the web, and with no password. */
export function webAddress(text: unknown): string | undefined {
  const url = typeof text === "string" ? URL.parse(text) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return Object.assign(url, { username: "", password: "" }).href;
}

/** A path with those of the parameters that have a value. */
export function withQuery(path: string, parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([name, value]): [string, string] => [name, `${value}`]));
  return query.size > 0 ? `${path}?${query}` : path;
}
