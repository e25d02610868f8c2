import { estimateTokens } from "@vigie/contracts";
import { answersAnyone, OUTPUT_WEIGHT } from "../model.ts";

/** What requests cost, as `{ url, instructions, text, answers }` for each document. A batch is shared by length. */
export function costsOf(requests) {
  return requests.flatMap((request) => {
    const texts = request.documents.map(({ text }) => estimateTokens(text));
    const allText = texts.reduce((sum, tokens) => sum + tokens, 0);
    const answers = OUTPUT_WEIGHT * estimateTokens(answersAnyone(request).text);
    if (texts.length === 0) return { instructions: 0, text: request.inputTokens, answers };
    return request.documents.map(({ attributes: { url } }, index) => ({
      url,
      instructions: (request.inputTokens - allText) / texts.length,
      text: texts[index],
      answers: (answers * texts[index]) / allText,
    }));
  });
}

export function total(costs, parts = ["instructions", "text", "answers"]) {
  return costs.flatMap((cost) => parts.map((part) => cost[part])).reduce((sum, tokens) => sum + tokens, 0);
}

/** Why a page was paid for, from the reason in the run's report. */
export function causeOf(reason, hasNewEvent) {
  if (reason.includes("first reading")) return "first readings";
  if (reason.includes("scheduled re-read")) return "scheduled re-reads";
  const how = reason.includes("read whole") ? "read whole" : "read by section";
  return `${hasNewEvent ? "a new event" : "only the counter changed"}, ${how}`;
}
