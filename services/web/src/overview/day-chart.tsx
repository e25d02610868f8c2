import { counted } from "@vigie/contracts";
import type { Child } from "hono/jsx";
import { percent } from "../runs/outcomes.tsx";
import { numberText, shortDay } from "../ui/format.ts";
import { lengthOf, type Stretch } from "./days.ts";

interface Column {
  day: string;
  /** The column in words. */
  text: string;
  parts: { kind: string; before: number; count: number }[];
}

interface DayChart {
  title: string;
  columns: Column[];
  /** Shaded and named, because an absence draws no bar. */
  stretches: Stretch[];
  stretchName: string;
  tone: "bad" | "warn";
  legend?: Child;
}

const TOP = 26;
const BASELINE = 126;

/** Across, it is laid out in percentages and not scaled, so that its text keeps its size on a phone. */
export function DayChart({ title, columns, stretches, stretchName, tone, legend }: DayChart) {
  const highest = Math.max(0, ...columns.flatMap(({ parts }) => parts.map(({ before, count }) => before + count)));
  const height = (count: number) => Math.round(((BASELINE - TOP) * count * 10) / Math.max(highest, 1)) / 10;
  const across = (places: number) => percent(places, columns.length);
  const named = (stretch: Stretch) => `${counted(lengthOf(stretch), "day")} ${stretchName}`;
  const longest = stretches.toSorted((a, b) => lengthOf(a) - lengthOf(b)).at(-1);
  const summary = [`${title}, last ${columns.length} days`, ...stretches.map(named)].join(". ");
  return (
    <section class="card padded stack tight">
      <div class="row spread">
        <h2>{title}</h2>
        {highest > 0 && <span class="small muted">up to {numberText(highest)} a day</span>}
      </div>
      <svg class="chart" height={BASELINE + 20} role="img" aria-label={summary}>
        {stretches.map((stretch) => (
          <g class={`stretch ${tone}`}>
            <rect x={across(stretch.first)} width={across(lengthOf(stretch))} y={TOP - 7} height={BASELINE - TOP + 7} />
            <rect x={across(stretch.first)} width={across(lengthOf(stretch))} y={TOP - 7} height="3" class="edge" />
          </g>
        ))}
        {longest && (
          <text
            class={`caption ${tone}`}
            y={TOP - 13}
            {...(longest.first + longest.last < columns.length
              ? { x: across(Math.min(longest.first, columns.length / 3)) }
              : { x: across(Math.max(longest.last + 1, (columns.length * 2) / 3)), "text-anchor": "end" })}
          >
            {named(longest)}
          </text>
        )}
        {columns.map(({ day, text, parts }, place) => (
          <g>
            <title>{`${shortDay(day)}: ${text}`}</title>
            {parts.map(({ kind, before, count }) => (
              <rect
                class={kind}
                x={across(place + 0.14)}
                width={across(0.72)}
                y={BASELINE - height(before + count)}
                height={Math.max(height(count), 1.5)}
              />
            ))}
            {(columns.length - place) % 7 === 1 && place > 1 && (
              <text x={across(place + 1)} y={BASELINE + 16} text-anchor="end">
                {place === columns.length - 1 ? "today" : shortDay(day)}
              </text>
            )}
          </g>
        ))}
        <line x1="0" x2="100%" y1={BASELINE + 0.5} y2={BASELINE + 0.5} />
      </svg>
      {legend}
      <details class="small">
        <summary>Day by day</summary>
        <ul>
          {columns.toReversed().map(({ day, text }) => (
            <li>{`${shortDay(day)}: ${text}`}</li>
          ))}
        </ul>
      </details>
    </section>
  );
}
