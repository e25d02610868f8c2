import type { AlertKind } from "@vigie/contracts";

export interface Section {
  kind?: AlertKind;
  tone: "critical" | "warning" | "resolved" | "info";
  /** Above the title: the level, and since when. */
  status: string;
  title: string;
  text: string;
  lines: { label: string; text: string }[];
  /** Says what `lines` leaves out. */
  more?: string;
  /** Vigie's own sentences, with commands and settings between backticks. */
  steps: string[];
}

/** A message in its reader's language and in no channel's format. Every string in it is one line of plain text. */
export interface Message {
  id: string;
  locale: string;
  subject: string;
  sections: Section[];
  stepsHeading: string;
  /** Between a label and its text. */
  colon: string;
  runId?: string;
  /** The run's counts. */
  footer?: string;
  link?: { label: string; url: string };
}
