import { createHash } from "node:crypto";
import { z } from "zod";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export const hashSchema = z.string().regex(/^[0-9a-f]{64}$/);

/** A run id is one token of a NATS subject and one segment of a web address. */
export const runIdSchema = z.string().regex(/^[\w-]{1,64}$/);

/** Sorts by time, such as `20270314-110000-cron`. */
export function runIdAt(time: Date, suffix: string): string {
  return `${time.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${suffix}`;
}

export const pageRefSchema = z.object({ id: z.string().min(1), source: z.string().min(1), url: z.string() });
export type PageRef = z.infer<typeof pageRefSchema>;

/** One address under two sources is two pages, since their gates and tasks may differ. */
export function pageRef(source: string, url: string): PageRef {
  return { id: sha256(`${source}\n${url}`).slice(0, 20), source, url };
}
