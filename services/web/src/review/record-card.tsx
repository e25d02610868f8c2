import { type Evidence, eventOf, isEvent, type RecordView, type Status } from "@vigie/records";
import type { Child } from "hono/jsx";
import { placeOf } from "../public/item.ts";
import { useVisit } from "../ui/document.tsx";
import { withQuery } from "../ui/format.ts";
import { Badge, Link, Outside, type Tone } from "../ui/parts.tsx";
import { Difference, firstWhen, Values } from "./values.tsx";

const MAX_EVIDENCE = 3;
const MAX_POSTERS = 2;
const STATUS_TONES: Record<Status, Tone> = { pending: "plain", published: "good", rejected: "bad" };

export const recordPath = (id: string) => `/records/${encodeURIComponent(id)}`;

/** A record as it is shown, so that a decision on it is refused if it has changed since. */
export const targetOf = ({ id, version }: RecordView) => `${version}:${id}`;

export function DecisionForm(props: { records: RecordView[]; id?: string; class?: string; children: Child }) {
  const { base, here } = useVisit();
  return (
    <form method="post" action={`${base}/decisions`} id={props.id} class={props.class} data-quick>
      <input type="hidden" name="back" value={here} />
      {props.records.map((record) => (
        <input type="hidden" name="target" value={targetOf(record)} />
      ))}
      {props.children}
    </form>
  );
}

type Choice = [action: string, text: string, key?: string];

function choicesFor(record: RecordView): { main: Choice[]; lesser: Choice[] } {
  const [withdraw, reopen]: [Choice, Choice] = [
    ["reject", "Withdraw", "r"],
    ["reopen", "Back to the queue"],
  ];
  if (record.status === "rejected") return { main: [["approve", "Publish", "a"]], lesser: [reopen] };
  if (record.status === "pending") {
    const lesser: Choice[] = isEvent(record) ? [["reject-like", "Reject all like this", "R"]] : [];
    return {
      main: [
        ["approve", "Approve", "a"],
        ["reject", "Reject", "r"],
      ],
      lesser,
    };
  }
  // Here "r" turns down the change, not the event.
  if (record.revision.length > 0) {
    return {
      main: [
        ["approve", "Accept changes", "a"],
        ["dismiss", "Keep as published", "r"],
      ],
      lesser: [["reject", "Withdraw"]],
    };
  }
  const cancel: Choice[] = isEvent(record) && !record.data.state ? [["cancel", "Mark cancelled"]] : [];
  if (record.needsReview) return { main: [["approve", "Keep published", "a"], withdraw], lesser: cancel };
  return { main: [withdraw], lesser: [...cancel, reopen] };
}

function Actions({ record, single }: { record: RecordView; single: boolean }) {
  const { main, lesser } = choicesFor(record);
  const button = ([action, text, key]: Choice, style?: string) => (
    <button type="submit" name="action" value={action} class={style} data-key={key}>
      {text}
    </button>
  );
  return (
    <DecisionForm records={[record]} class="row actions">
      {main.map((choice) => button(choice, choice[0] === "approve" ? "primary" : undefined))}
      {!single && (
        <Link to={withQuery(recordPath(record.id), { back: useVisit().here })} class="button" data-key="e">
          Edit
        </Link>
      )}
      {lesser.map((choice) => button(choice, "quiet"))}
    </DecisionForm>
  );
}

function Quote({ evidence: { url, quote, excerpt, gone } }: { evidence: Evidence }) {
  const found = excerpt.some((segment) => segment.marked);
  return (
    <figure class="stack tight">
      {excerpt.length > 0 && (
        <blockquote>{excerpt.map(({ text, marked }) => (marked ? <mark>{text}</mark> : text))}</blockquote>
      )}
      {quote && !found && (
        <blockquote>
          <span class="muted">The model quoted, not from the page's text:</span> {quote}
        </blockquote>
      )}
      <figcaption class="small">
        <Outside url={url} hotkey="v" /> {gone && <span class="warn">no longer shows it</span>}
      </figcaption>
    </figure>
  );
}

function Duplicate({ record, other }: { record: RecordView; other: RecordView }) {
  const place = isEvent(other) && placeOf(other, eventOf(other));
  return (
    <DecisionForm records={[other, record]} class="notice warn row spread">
      <p>
        The same as <Link to={recordPath(other.id)}>{other.title}</Link>?
        <br />
        <span class="small">{[firstWhen(other), place, other.status].filter(Boolean).join(" · ")}</span>
      </p>
      <button type="submit" name="action" value="merge" data-key="m">
        Merge
      </button>
    </DecisionForm>
  );
}

export function RecordCard(props: { record: RecordView; duplicates: RecordView[]; single?: boolean }) {
  const { record, duplicates, single = false } = props;
  const { id, title, status, task, revision, mergedInto, editedFields } = record;
  const { base } = useVisit();
  const state = isEvent(record) && eventOf(record).state;
  return (
    <article
      class={`card record${single ? " single" : ""}`}
      id={`record-${id}`}
      tabindex={-1}
      aria-label={title}
      data-target={targetOf(record)}
    >
      {!single && (
        <input
          type="checkbox"
          class="pick"
          form="bulk"
          name="target"
          value={targetOf(record)}
          aria-label={`Select ${title}`}
          data-key="x"
        />
      )}
      <div class="stack tight">
        <div class="row heading">
          {single ? (
            <h1>{title || id}</h1>
          ) : (
            <h2>
              <Link to={recordPath(id)}>{title || id}</Link>
            </h2>
          )}
          {state && <Badge tone="warn">{state}</Badge>}
          {!isEvent(record) && <Badge tone="plain">{task}</Badge>}
          {(single || status !== "pending") && (
            <Badge tone={STATUS_TONES[status]}>{mergedInto ? "merged" : status}</Badge>
          )}
          {editedFields.length > 0 && <Badge tone="plain">edited</Badge>}
        </div>
        <Values record={record} />
        {revision.length > 0 && (
          <div class="notice stack tight">
            <p class="small strong">The page has changed since this was published</p>
            <Difference changes={revision} />
          </div>
        )}
        {record.flags
          .filter(({ code }) => code !== "possible_duplicate")
          .map(({ message }) => (
            <p class="notice warn">{message}</p>
          ))}
        {duplicates.map((other) => (
          <Duplicate record={record} other={other} />
        ))}
      </div>
      <div class="proof">
        <div class="stack">
          {record.evidence.slice(0, single ? undefined : MAX_EVIDENCE).map((evidence) => (
            <Quote evidence={evidence} />
          ))}
        </div>
        {record.imageHashes.length > 0 && (
          <p class="posters">
            {record.imageHashes.slice(0, single ? undefined : MAX_POSTERS).map((hash, place) => (
              <Link to={`/images/${hash}`} target="_blank">
                <img src={`${base}/images/${hash}`} alt={`Poster ${place + 1} of ${title}`} loading="lazy" />
              </Link>
            ))}
          </p>
        )}
      </div>
      {mergedInto ? (
        <p>
          It was merged into <Link to={recordPath(mergedInto)}>another record</Link>.
        </p>
      ) : (
        <Actions record={record} single={single} />
      )}
    </article>
  );
}
