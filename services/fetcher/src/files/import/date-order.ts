import { clip } from "@vigie/contracts";
import { type DateOrder, readDate } from "../../markup/read-date.ts";
import { FileProblem } from "../decoded-text.ts";

export interface WrittenDate {
  /** Such as "line 4". */
  place: string;
  text: string;
}

/**
 * Whether a file writes the day or the month first, as shown by a date such as 14/03/2027. Throws when it matters
 * and the file does not show it, or shows both.
 */
export function dateOrderOf(dates: WrittenDate[]): { order: DateOrder; note?: string } {
  const read = dates.map((date) => ({
    ...date,
    dmy: readDate(date.text, "dmy")?.local,
    mdy: readDate(date.text, "mdy")?.local,
  }));
  const dayFirst = read.find(({ dmy, mdy }) => dmy && !mdy);
  const monthFirst = read.find(({ dmy, mdy }) => mdy && !dmy);
  const doubtful = read.find(({ dmy, mdy }) => dmy && mdy && dmy !== mdy);
  const quoted = ({ text, place }: WrittenDate) => `"${clip(text, 40)}" (${place})`;
  const choice = "add --dates dmy (day first) or --dates mdy (month first)";
  if (dayFirst && monthFirst) {
    throw new FileProblem(
      `${quoted(dayFirst)} has the day first and ${quoted(monthFirst)} the month; correct one, or ${choice}`,
    );
  }
  const proof = dayFirst ?? monthFirst;
  if (doubtful && !proof)
    throw new FileProblem(`${quoted(doubtful)} can be ${doubtful.dmy} or ${doubtful.mdy}; ${choice}`);
  const note =
    doubtful && proof && `dates were read with the ${dayFirst ? "day" : "month"} first, as ${quoted(proof)} shows`;
  return { order: monthFirst ? "mdy" : "dmy", note };
}
