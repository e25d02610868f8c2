import { counted, groupBy } from "@vigie/contracts";
import { type HistoryEntry, recentDecisions } from "@vigie/records";
import type { WebContext } from "../context.ts";
import { ownerPage } from "../ui/owner-page.tsx";
import { Instant, Link, Table } from "../ui/parts.tsx";
import { ReviewTabs } from "./queue-page.tsx";
import { recordPath } from "./record-card.tsx";
import { ACTION_TEXTS, UndoCell } from "./record-page.tsx";

const MAX_ENTRIES = 200;
const TITLES_SHOWN = 3;

function DecisionRow({ entries }: { entries: [HistoryEntry, ...HistoryEntry[]] }) {
  const [first] = entries;
  return (
    <tr>
      <td class="nowrap muted">
        <Instant time={first.at} />
      </td>
      <td class="wide grow">
        {ACTION_TEXTS[first.action]}{" "}
        {entries.slice(0, TITLES_SHOWN).map(({ recordId, title }, place) => (
          <>
            {place > 0 && ", "}
            <Link to={recordPath(recordId)} class="strong">
              {title || recordId}
            </Link>
          </>
        ))}
        {entries.length > TITLES_SHOWN && ` and ${counted(entries.length - TITLES_SHOWN, "other")}`}
        <span class="muted"> · {first.actor}</span>
      </td>
      <UndoCell entry={first} what={`${ACTION_TEXTS[first.action]} ${first.title}`} />
    </tr>
  );
}

export async function historyPage(c: WebContext) {
  const decisions = groupBy(await recentDecisions(c.env.db, { limit: MAX_ENTRIES }), (entry) => entry.decisionId);
  return ownerPage(
    c,
    { title: "History", section: "Review" },
    <>
      <div class="row spread">
        <h1>Latest decisions</h1>
        <ReviewTabs current="history" />
      </div>
      <div class="card">
        {decisions.size === 0 ? (
          <p class="empty">No decision yet.</p>
        ) : (
          <Table columns={["When", "Decision", "#Action"]}>
            {[...decisions.values()].map((entries) => (
              <DecisionRow entries={entries} />
            ))}
          </Table>
        )}
      </div>
    </>,
  );
}
