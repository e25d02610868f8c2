import { clip, type Unreadable } from "@vigie/contracts";

export interface MarkupContext {
  url: string;
  zone: string;
  notes: string[];
  unreadable: Unreadable[];
}

/** For an event that lacks a name or a date: the owner is told, and its record is not taken for gone. */
export function leaveOut({ notes, unreadable }: MarkupContext, title: string | undefined): [] {
  const why = title ? `"${clip(title, 60)}" has no date that can be read` : "an event has no name";
  notes.push(`in the page's markup, ${why}`);
  unreadable.push({ title });
  return [];
}
