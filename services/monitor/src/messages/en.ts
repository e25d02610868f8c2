import { counted, outcomeSchema } from "@vigie/contracts";
import { englishAlerts } from "./en-alerts.ts";
import type { Wording } from "./wording.ts";

const CHANGES = { cancelled: "cancelled", postponed: "postponed", moved: "moved", gone: "no longer on its page" };

export const english: Wording = {
  tag: "en-GB",
  alerts: englishAlerts,
  recoveries: {
    model_unavailable: "A model is answering again",
    answers_unusable: "Answers are usable again",
    fetch_failing: "Pages are fetched again",
    run_incomplete: "Every page has an outcome again",
    nothing_read: "Pages are read again",
    run_missing: "No run is overdue any more",
    provider_down: "No provider is down any more",
    source_stuck: "No source is stuck any more",
    nothing_found: "Records are found again",
    budget: "Spending is under 75% of the budget again",
    config_invalid: "The configuration is valid again",
    infrastructure_down: "The bus and the database are up",
  },
  tones: { critical: "Critical", warning: "Warning", resolved: "Resolved", info: "For your information" },
  reminder: "Reminder",
  colon: ": ",
  stepsHeading: "What to do",
  since: (time) => `since ${time}`,
  lasted: (from, to) => `The alert was raised on ${from}, and was over on ${to}.`,
  pages: (count) => counted(count, "page"),
  andMore: (count) => `and ${count} more`,
  run({ runId, pages, records }) {
    const counts = outcomeSchema.options.flatMap((outcome) => (pages[outcome] ? `${pages[outcome]} ${outcome}` : []));
    const saved = `${counted(records.created, "new record")}, ${records.updated} revised`;
    return `Run ${runId}: ${[counted(pages.total, "page"), ...counts].join(", ")}; ${saved}.`;
  },
  links: { run: "See this run", home: "Open Vigie", review: "Review them" },
  notices: (count) => ({
    title: `${counted(count, "published event")} changed`,
    text: "The source no longer says what was published, and the date is near.",
    steps: ["Check each against its page. A change that waits for review is not public yet: see `vigie records`."],
  }),
  change: (change, movedTo) => (movedTo ? `${CHANGES[change]} to ${movedTo}` : CHANGES[change]),
  digest: (count) => ({
    title: `${counted(count, "record is", "records are")} waiting for review`,
    text: "The soonest come first.",
    steps: [],
  }),
  flagged: "to check",
  test: { title: "Test alert", text: "Nothing is wrong. Real alerts will reach you the way this one did.", steps: [] },
};
