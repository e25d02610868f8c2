import { clip } from "@vigie/contracts";
import type { Element } from "domhandler";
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
  const isLayout = ({ content }: Cell) =>
    content.size > MAX_CELL_LENGTH || content.lineCount > MAX_CELL_LINES || content.headed;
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
    for (let column = 0; column < (columns.length < MAX_SPAN ? spanOf(element.attribs.colspan) : 1); column++) {
      const line = column === 0 ? joinLines(linesOf(content), " ") : lineOf("");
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
