import { clip } from "@vigie/contracts";
import type { Element } from "domhandler";
import { hasTime } from "./date-signs.ts";
import { type Group, groupOf, joinLines, type Line, lineOf, linesOf, type Part } from "./parts.ts";

export interface Cell {
  element: Element;
  content: Group;
}

/** By column, the cells that reach down from earlier rows of a table. */
export type Overhang = Map<number, { line: Line; rows: number }>;

const MAX_CELL_LENGTH = 400;
const MAX_CELL_LINES = 12;
const MAX_REPEATED_LENGTH = 80;
const MAX_SPAN = 50;
const WEEK_COLUMNS = 7;

const spanOf = (value: string | undefined) => Math.min(Math.max(Number.parseInt(value ?? "", 10) || 1, 1), MAX_SPAN);

/**
 * A row of data becomes one line in which each cell keeps its column, since in a timetable the column is the day.
 * A row that only lays out a page keeps its cells apart.
 */
export function rowOf(cells: Cell[], overhang: Overhang): Part[] {
  // A timetable may set its classes as headings, and has only its columns to tell their days.
  const needsColumns =
    cells.length + overhang.size > 2 &&
    cells.some(({ content }) => content.headed) &&
    !cells.some(({ content }) => content.dated) &&
    cells.some(({ content }) => content.size <= MAX_CELL_LENGTH && linesOf(content).some(({ text }) => hasTime(text)));
  const isLayout = ({ content }: Cell) =>
    content.size > MAX_CELL_LENGTH || content.lineCount > MAX_CELL_LINES || (content.headed && !needsColumns);
  if (cells.length + overhang.size < 2 || cells.some(isLayout)) {
    overhang.clear();
    return cells.map(({ content }) => content);
  }
  const columns: Line[] = [];
  const takeOverhang = () => {
    for (let above = overhang.get(columns.length); above; above = overhang.get(columns.length)) {
      if (--above.rows === 0) overhang.delete(columns.length);
      columns.push(lineOf(clip(above.line.text, MAX_REPEATED_LENGTH)));
    }
  };
  for (const { element, content } of cells) {
    takeOverhang();
    const rows = spanOf(element.attribs.rowspan) - 1;
    const span = columns.length < MAX_SPAN ? spanOf(element.attribs.colspan) : 1;
    const whole = joinLines(linesOf(content), " ");
    // A class that spans two days is on both, and a day that spans two rooms is that of both.
    const isRepeated =
      span > 1 &&
      span <= WEEK_COLUMNS &&
      whole.size <= MAX_REPEATED_LENGTH &&
      (element.name === "th" || [whole, ...columns.slice(0, 1)].some(({ text }) => hasTime(text)));
    for (let column = 0; column < span; column++) {
      const line = column === 0 ? whole : lineOf(isRepeated ? whole.text : "");
      if (rows > 0 && columns.length < MAX_SPAN) overhang.set(columns.length, { line, rows });
      columns.push(line);
    }
  }
  takeOverhang();
  const filled = columns.findLastIndex((line) => line.text !== "") + 1;
  // Column titles govern the rows below them, as a heading does.
  const level =
    filled > 1 && cells.every(({ element, content }) => element.name === "th" || content.size === 0) ? 6 : 0;
  const row = joinLines([joinLines(columns.slice(0, filled), " | "), ...columns.slice(filled)], " ", level);
  if (columns.length >= WEEK_COLUMNS) for (const link of row.links) link.inGrid = true;
  return [groupOf("p", "p", [row])];
}
