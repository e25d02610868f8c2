// A wall is a page that answers 200 in place of the content. Its words alone prove little, since an event may be
// called "Access Denied": each rule also asks that the page hold little else.
import type { Block } from "../html/blocks.ts";
import { hasTime, hintsAtWhen } from "../html/date-signs.ts";
import type { Line } from "../html/parts.ts";
import type { Survey } from "../html/survey.ts";
import { BOT_WALL, CHALLENGE_CODE } from "./challenge.ts";
import * as says from "./phrases.ts";

export interface Seen {
  html: string;
  survey: Survey;
  /** Without menus and cookie notices. */
  blocks: Block[];
  hadConsentNotice: boolean;
  /** It has events in its markup, or a frame or links that will be read. */
  leadsOn: boolean;
  /** Only the part named by `select` was taken. When it is empty, that is an empty list. */
  selected: boolean;
  rendered: boolean;
  /** The owner named this very page as one that lists events. */
  isListOfEvents: boolean;
}

export interface Verdict {
  /** Why this is not the page that was asked for, with what to try. */
  wall?: string;
  /** The same, should none of its images turn out to be a poster. */
  wallUnlessPoster?: string;
  /** Its text says next to nothing, not even that nothing is planned. */
  isMute: boolean;
  /** It has text of its own but no date, and a place that scripts may fill with events. */
  awaitsScripts?: boolean;
}

const SHORT_PAGE = 2500;
const TINY_PAGE = 500;
const BARE_PAGE = 120;
/** Enough to judge by; the rules never look at the end of a long page. */
const MAX_LINES = 200;

function measure(seen: Seen) {
  const straight = (text: string) => text.slice(0, TINY_PAGE).replaceAll("’", "'");
  const [all, main]: [Line[], Line[]] = [[], []];
  for (const { lines, marginal } of seen.blocks) {
    for (const line of lines) {
      all.push(line);
      if (!marginal && line.size > 0) main.push(line);
    }
  }
  const sizeOf = (lines: Line[]) => lines.reduce((sum, { size }) => sum + size, 0);
  const lines = main.slice(0, MAX_LINES).map(({ text, level }) => ({ text: straight(text), level }));
  const text = lines.map((line) => line.text).join("\n");
  const titles = straight(seen.survey.title)
    .split(/\s[|–—·•»:-]+\s/)
    .map((part) => part.trim());
  const headings = all
    .filter(({ level }) => level === 1 || level === 2)
    .slice(0, 3)
    .map((line) => straight(line.text));
  const [size, mainSize] = [sizeOf(all), sizeOf(main)];
  const isShort = mainSize < SHORT_PAGE;
  const isUndated = !seen.leadsOn && size < 4 * SHORT_PAGE && !all.some((line) => line.dated || hasTime(line.text));
  return {
    ...seen,
    titles,
    headings,
    names: [...titles, ...headings],
    text,
    prose: lines.flatMap((line) => (line.level > 0 ? [] : line.text)),
    opening: `${titles.join("\n")}\n${text.slice(0, TINY_PAGE)}`,
    size,
    mainSize,
    isMainDated: main.some((line) => line.dated),
    isShort,
    isUndated,
    isSparse: isShort && isUndated,
    isTiny: isUndated && mainSize < TINY_PAGE && size < SHORT_PAGE,
  };
}
type Page = ReturnType<typeof measure>;

/** A challenge may print the date, or pad itself with hidden text, so two signs outweigh either. */
function isChallenge({ html, names, opening, isShort, isTiny, size }: Page): boolean {
  const [titled, worded] = [names.some((name) => says.CHALLENGE_TITLE.test(name)), says.CHALLENGE_TEXT.test(opening)];
  if ((isTiny || size === 0 || titled || worded) && CHALLENGE_CODE.test(html)) return true;
  return (isShort && titled && worded) || (isTiny && (titled || worded));
}

/** Such a page may go on to suggest dated posts. A club may be named 404, but not "Page not found". */
function isNotFound({ survey, titles, names, text, isTiny, isMainDated }: Page): boolean {
  if (/(?:^|\s)error-?404(?:$|\s)/.test(survey.bodyClass)) return true;
  if (titles.some((title) => says.NOT_FOUND.test(title) && !/^(?:404|(?:404 )?not found)$/i.test(title))) return true;
  const sentences = isTiny ? text.split(/\n|(?<=[.!]) /) : [];
  return !isMainDated && [...names, ...sentences].some((name) => says.NOT_FOUND.test(name));
}

function isDown({ titles, opening, isShort, isSparse, leadsOn }: Page): boolean {
  return isShort && !leadsOn && says.DOWN_TEXT.test(isSparse ? opening : titles.join("\n"));
}

function awaitsScripts({ survey, text, isMainDated, leadsOn, rendered }: Page): boolean {
  if (isMainDated || leadsOn || rendered || !survey.hasScripts || hasTime(text)) return false;
  return survey.hasEmptyMount || survey.hasEmptyList || says.LOADING.test(text) || says.PLACEHOLDER.test(text);
}

const UNFILLED_LIST =
  "the page gives no date, and its list is an empty element for scripts to fill; set render: true or, if the list is only empty, name it under select";

/** The other signs of `awaitsScripts` are as often those of a map or a gallery, and get only a note. */
function lacksItsList(page: Page): boolean {
  const { survey, isListOfEvents, selected, blocks } = page;
  if (!isListOfEvents || selected || !survey.hasEmptyList || !awaitsScripts(page)) return false;
  const tellsOfEvents = ({ dated, text }: Line) => dated || hintsAtWhen(text) || says.NOTHING_IS_ON.test(text);
  return !blocks.some(({ lines }) => lines.some(tellsOfEvents));
}

function isShell({ survey, html, text, prose, selected, isTiny, size, mainSize }: Page): boolean {
  if (!isTiny || !survey.hasScripts) return false;
  if (survey.hasEmptyMount || says.LOADING.test(text) || says.NEEDS_SCRIPTS.test(text) || says.PLACEHOLDER.test(text))
    return true;
  if (selected) return false;
  return (
    (prose.length === 0 && size < TINY_PAGE) ||
    (mainSize < BARE_PAGE && !prose.some(isStatement) && says.NEEDS_SCRIPTS.test(html))
  );
}

const isStatement = (line: string) => /\w\.$/.test(line) || line.split(" ").length > 3;

function isConsentOnly({ names, text, prose, hadConsentNotice, isUndated, selected }: Page): boolean {
  if (!isUndated || selected) return false;
  if (names.some((name) => says.CONSENT_TITLE.test(name))) return true;
  const lengthOf = (lines: string[]) => lines.join("").length;
  const onTopic = lengthOf(prose.filter((line) => says.CONSENT_WORDS.test(line)));
  const offTopic = lengthOf(prose.filter((line) => !says.CONSENT_WORDS.test(line) && isStatement(line)));
  const asks = hadConsentNotice || (says.CONSENT_BUTTON.test(text) && /cookie|consent/i.test(text));
  return asks && onTopic >= 2 * offTopic && lengthOf(prose) - onTopic < BARE_PAGE + onTopic / 2;
}

function outrightWall(page: Page): string | undefined {
  if (isChallenge(page)) return BOT_WALL;
  if (isNotFound(page)) return 'the site answers with its "page not found"; look for the page\'s new address';
  if (page.isSparse && says.CLOSED_TEXT.test(page.opening)) {
    return "the site is suspended, expired or parked; ask its owner, or look for its new address";
  }
  return isDown(page) ? "the site shows an error or a maintenance notice; the next run tries again" : undefined;
}

/** The walls that are told by what is missing. */
function emptyWall(page: Page): string | undefined {
  if (page.isTiny && page.survey.hasPasswordField)
    return "the page asks for a login; use a public page, calendar or feed";
  if (!page.survey.hasEmptyMount && isConsentOnly(page)) {
    return "the page shows only a cookie notice; try render: true, or use the site's calendar or feed";
  }
  if (!isShell(page)) return lacksItsList(page) ? UNFILLED_LIST : undefined;
  return page.rendered
    ? "the page stays empty even after its scripts have run; use the site's calendar or feed"
    : "the page is an empty shell that scripts fill in; set render: true on this source";
}

export function findWall(seen: Seen): Verdict {
  const page = measure(seen);
  const outright = outrightWall(page);
  if (outright || says.NOTHING_IS_ON.test(page.text.slice(0, TINY_PAGE))) return { wall: outright, isMute: false };
  const showsImages = seen.blocks.some(
    ({ lines, marginal }) => !marginal && lines.some(({ pictures }) => pictures.length > 0),
  );
  return {
    [showsImages ? "wallUnlessPoster" : "wall"]: emptyWall(page),
    isMute: page.isTiny && page.mainSize < 2 * BARE_PAGE,
    awaitsScripts: awaitsScripts(page),
  };
}
