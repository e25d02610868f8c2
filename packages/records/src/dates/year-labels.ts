import { dateTokens, showsADate } from "./mentions.ts";
import { MONTHS, SAYS_PAGE_AGE } from "./vocabulary.ts";

/** A heading or a short line that gives the year of what follows. */
export interface YearLabel {
  /** One year, or the two of a season. */
  years: number[];
  months: number[];
  isHeading: boolean;
}

const LONGEST_LABEL = 80;
const MOST_OPEN = 6;

function labelOf(line: string, folded: string, isHeading: boolean): YearLabel | undefined {
  const isLong = folded.length >= LONGEST_LABEL;
  if (isLong && !isHeading) return undefined;
  const [, first, second] =
    /\b(20\d\d)(?:(?: \p{L}+){0,2} (20\d\d)\b| (\d\d)\b)?/u.exec(folded)?.filter(Boolean) ??
    /\b(?:saison|season|spielzeit) (\d\d) (\d\d)\b/.exec(folded) ??
    [];
  if (!first || line.includes("©") || SAYS_PAGE_AGE.test(folded) || showsADate(dateTokens(line))) return undefined;
  const year = 2000 + (Number(first) % 100);
  // A heading that is a sentence can confirm a year, but not overrule one.
  if (isLong) return { years: [year], months: [], isHeading: false };
  const months = folded.split(" ").flatMap((word) => MONTHS.get(word) ?? []);
  if (second !== undefined && Number(second) % 100 === (year + 1) % 100)
    return { years: [year, year + 1], months, isHeading };
  return { years: crossesNewYear(months) ? [year - 1, year] : [year], months, isHeading };
}

/** As "Décembre - Janvier 2028" does. */
const crossesNewYear = (months: number[]) => (months[0] ?? 0) > (months.at(-1) ?? 0);

/** A short line with a year may be no more than a title or a postcode. */
const isWeak = ({ isHeading, months, years }: YearLabel) => !isHeading && months.length === 0 && years.length === 1;

/** The labels in force at each line, the nearest last. A heading's year holds until the next heading of its rank. */
export function readYearLabels(lines: string[], folded: string[]): YearLabel[][] {
  let open: { rank: number; label: YearLabel }[] = [];
  return lines.map((line, at) => {
    const rank = /^#+(?= )/.exec(line)?.[0].length;
    if (rank) open = open.filter((above) => above.rank < rank);
    const label = labelOf(line, folded[at] ?? "", rank !== undefined);
    if (label) open = [...open.filter((above) => !isWeak(above.label)).slice(-MOST_OPEN), { rank: rank ?? 2, label }];
    return open.slice(-2).map((above) => above.label);
  });
}

/** The nearest label, unless it is a weak one that gives another year and hides a heading. */
export function labelFor(labels: YearLabel[], year: number): YearLabel | undefined {
  const nearest = labels.at(-1);
  return nearest && isWeak(nearest) && !nearest.years.includes(year) ? labels[0] : nearest;
}

/** A season's autumn is in its first year. Its summer may be in either. */
export function labelledYear(day: string, { years: [first = 0, second], months }: YearLabel): number {
  const month = Number(day.slice(5, 7));
  if (!second) return first;
  if (crossesNewYear(months)) return month >= (months[0] ?? 0) ? first : second;
  return month > 8 || (month > 6 && day.startsWith(`${first}`)) ? first : second;
}
