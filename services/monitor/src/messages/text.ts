import type { Message, Section } from "./message.ts";

function paragraphsOf({ kind, status, title, text, lines, more, steps }: Section, { stepsHeading, colon }: Message) {
  return [
    [title, kind ? `${status} (${kind})` : status],
    [text],
    [...lines.map((line) => `- ${line.label}${colon}${line.text}`), ...(more ? [`- ${more}`] : [])],
    steps.length > 0 ? [stepsHeading, ...steps.map((step, index) => `${index + 1}. ${step}`)] : [],
  ].flatMap((paragraph) => (paragraph.length > 0 ? paragraph.join("\n") : []));
}

export function renderText(message: Message): string {
  const { sections, footer, link } = message;
  const parts = sections.map((section) => paragraphsOf(section, message).join("\n\n"));
  const ending = [footer, link?.url].filter(Boolean).join("\n");
  return `${[...parts, ...(ending ? [ending] : [])].join("\n\n* * *\n\n")}\n`;
}

/** For a channel with little room: when the text is cut, what to do matters more than a tenth line of proof. */
export function renderBrief(message: Message): string {
  const sections = message.sections.map((section) => {
    const isCut = section.kind !== undefined && section.lines.length > 4;
    return isCut ? { ...section, lines: section.lines.slice(0, 3), more: "…" } : section;
  });
  return renderText({ ...message, sections });
}
