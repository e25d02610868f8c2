// What someone writing their own script would send: about 100 tokens of instructions, and a small schema.

export const INSTRUCTIONS = `Find the upcoming public events on this web page, for a community calendar. Give one record for each, and leave out past events. The title is as printed. The start is a local time, YYYY-MM-DDTHH:MM, or a date alone; with no year, take the next such date. Add the venue where it is stated, and as evidence a short quote that shows the date. Never guess. With no event, give an empty list.`;

const text = { type: "string" };
const event = {
  type: "object",
  properties: { title: text, start: text, evidence: text, venue: text },
  required: ["title", "start", "evidence"],
  additionalProperties: false,
};

export const SCHEMA = {
  type: "object",
  properties: { events: { type: "array", items: event } },
  required: ["events"],
  additionalProperties: false,
};

/** A request for Anthropic's API. */
export function shortRequest(pageText, today = new Date().toISOString().slice(0, 10)) {
  return {
    model: "claude-sonnet-5-6",
    max_tokens: 8000,
    system: `${INSTRUCTIONS} Today is ${today}.`,
    messages: [{ role: "user", content: pageText }],
    output_config: { format: { type: "json_schema", schema: SCHEMA } },
  };
}
