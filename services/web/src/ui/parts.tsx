import { clip, keyOfUrl } from "@vigie/contracts";
import type { Child } from "hono/jsx";
import { z } from "zod";
import { useVisit } from "./document.tsx";
import { instantText, relativeText, webAddress, withQuery } from "./format.ts";

export type Tone = "good" | "warn" | "bad" | "plain";

export function Badge({ tone, children }: { tone: Tone; children: Child }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A link within the site. */
export function Link({ to, children, ...attributes }: { to: string; children: Child; [name: string]: unknown }) {
  return (
    <a href={useVisit().base + to} {...attributes}>
      {children}
    </a>
  );
}

/** A link to an address that a page or a model gave. Anything but a web address stays text. */
export function Outside({ url, children, hotkey }: { url: string; children?: Child; hotkey?: string }) {
  const href = webAddress(url);
  const text = children ?? clip(keyOfUrl(href ?? url), 90);
  if (!href) return <span class="address">{text}</span>;
  return (
    <a class="address" href={href} target="_blank" rel="noopener noreferrer nofollow" data-key={hotkey}>
      {text}
    </a>
  );
}

export function Ago({ time }: { time: Date }) {
  const { now, config } = useVisit();
  return (
    <time datetime={time.toISOString()} title={instantText(time, config.timezone)}>
      {relativeText(time, now)}
    </time>
  );
}

export function Instant({ time }: { time: Date }) {
  return <time datetime={time.toISOString()}>{instantText(time, useVisit().config.timezone)}</time>;
}

export function Facts({ items }: { items: Record<string, Child> }) {
  return (
    <dl class="facts">
      {Object.entries(items).map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A column whose name starts with `#` holds numbers. */
export function Table({ columns, children }: { columns: string[]; children: Child }) {
  return (
    <table>
      <thead>
        <tr>
          {columns.map((name) => (
            <th scope="col" class={name.startsWith("#") ? "number" : undefined}>
              {name.replace("#", "")}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

export function Tabs({ label, tabs }: { label: string; tabs: { to: string; text: Child; current: boolean }[] }) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ to, text, current }) => (
        <Link to={to} aria-current={current ? "page" : undefined}>
          {text}
        </Link>
      ))}
    </nav>
  );
}

export const pageNumberSchema = z.coerce.number().int().min(1).max(1_000_000).default(1);

export function Pager(props: {
  path: string;
  query?: Record<string, string | undefined>;
  page: number;
  more: boolean;
}) {
  const { path, query, page, more } = props;
  if (page === 1 && !more) return null;
  const to = (number: number) => withQuery(path, { ...query, page: number > 1 ? number : undefined });
  return (
    <nav class="row pager" aria-label="Pages">
      {page > 1 && (
        <Link to={to(page - 1)} class="button" rel="prev">
          Previous
        </Link>
      )}
      <span class="muted">Page {page}</span>
      {more && (
        <Link to={to(page + 1)} class="button" rel="next">
          Next
        </Link>
      )}
    </nav>
  );
}

/** An alert's first sentence, which unfolds to its details and advice. Backticks mark commands. */
export function AlertText({ message, open }: { message: string; open?: boolean }) {
  const end = message.search(/\.\s/) + 1;
  if (end === 0) return <p class="strong">{message}</p>;
  const pieces = message.slice(end).trim().split("`");
  return (
    <details class="alert" open={open}>
      <summary>{message.slice(0, end)}</summary>
      <p class="lines small">{pieces.map((piece, place) => (place % 2 === 1 ? <code>{piece}</code> : piece))}</p>
    </details>
  );
}
