import type { AlertKind, Notice, RunSummary } from "@vigie/contracts";
import type { Facts } from "../judge/finding.ts";
import type { Section } from "./message.ts";

/** What happened, and what to do about it. */
export interface Explanation {
  title: string;
  text: string;
  steps: string[];
}

export interface Formats {
  time(time: Date): string;
  usd(amount: number): string;
}

export type AlertWording = { [Kind in AlertKind]: (facts: Facts[Kind], formats: Formats) => Explanation };

/** Every sentence of one language. */
export interface Wording {
  /** The BCP 47 tag that dates and amounts are written in. */
  tag: string;
  alerts: AlertWording;
  /** What is true again once each alert is over. */
  recoveries: Record<AlertKind, string>;
  tones: Record<Section["tone"], string>;
  reminder: string;
  /** Between a label and what it introduces. */
  colon: string;
  stepsHeading: string;
  since(time: string): string;
  lasted(from: string, to: string): string;
  pages(count: number): string;
  andMore(count: number): string;
  run(summary: RunSummary): string;
  links: Record<"run" | "home" | "review", string>;
  notices(count: number): Explanation;
  change(change: Notice["change"], movedTo?: string): string;
  digest(count: number): Explanation;
  flagged: string;
  test: Explanation;
}
