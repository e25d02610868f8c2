import { clip } from "@vigie/contracts";
import { DAY_MS } from "@vigie/runtime";
import { dayPart, exists, shifted, timePart, wallMs } from "../dates/local-time.ts";
import { dateTokens, mentionOf, showsADate } from "../dates/mentions.ts";
import { type DateContext, inYear, resolveDate, yearOf } from "../dates/resolve-date.ts";
import { resolveSeries } from "../dates/resolve-series.ts";
import { ruleParts } from "../dates/rule.ts";
import { MARKS_CANCELLED, SAYS_MOVED, SAYS_NEW_DATE } from "../dates/vocabulary.ts";
import type { Flag } from "../record.ts";
import type { RawEvent } from "../tasks/events-task.ts";
import { foldText } from "../text/fold.ts";
import { shortHash } from "../text/hash.ts";
import type { PageText } from "../text/page-text.ts";
import type { Reading } from "../types.ts";
import { completeEvent, type EventEntry, webAddress } from "./entry.ts";
import type { Age } from "./first-seen.ts";

/** On a longer list, the page's picture is no poster of any one event. */
const MOST_EVENTS_A_POSTER = 3;
const LONGEST_OCCURRENCE_MS = 7 * DAY_MS;

export interface ReadPage {
  reading: Reading;
  text: PageText;
  today: string;
  ageOf(hashes: string[]): Age;
}

/** Returns a function that gives a link's full address if the page has that link. */
function linkChecker({ text, page }: Reading): (link: string) => string | undefined {
  const base = webAddress(page.url);
  const bare = (address: string) => address.replace(/^https?:\/\/|\/?(#.*)?$/g, "");
  let targets: Set<string> | undefined;
  return (link) => {
    const address = webAddress(link, base);
    targets ??= new Set(
      [
        page.url,
        ...Array.from(text.matchAll(/\]\(((?:[^()\s]|\([^()\s]{0,200}\)){1,2000})\)/g), (found) => found[1] ?? ""),
      ].map((target) => bare(webAddress(target, base) ?? "")),
    );
    if (address && (targets.has(bare(address)) || text.includes(bare(address)))) return address;
    // "ecole.example/stage", printed with no scheme.
    return /^[\w-]+(\.[\w-]+)+(\/|$)/.test(link) && text.includes(link) ? webAddress(`https://${link}`) : undefined;
  };
}

/** The end moves with the start, when the page's date is not the model's. */
function onDay({ start, end }: RawEvent, day: string) {
  const moved = { start: day + timePart(start), end };
  if (!end || day === dayPart(start) || ![end, start, day].every(exists)) return moved;
  const sameDate = day.slice(4) === start.slice(4, 10);
  const years = yearOf(day) - yearOf(start);
  return {
    ...moved,
    end: sameDate ? inYear(end, yearOf(end) + years) : shifted(end, wallMs(day) - wallMs(dayPart(start))),
  };
}

/** A model may give the last day of the season as the end of a weekly class. */
function withoutSeasonEnd(raw: RawEvent & { rule: string }): RawEvent & { rule: string } {
  if (!raw.end || !(wallMs(raw.end) - wallMs(raw.start) > LONGEST_OCCURRENCE_MS)) return raw;
  const rule = ruleParts(raw.rule).UNTIL ? raw.rule : `${raw.rule};UNTIL=${dayPart(raw.end)}`;
  return { ...raw, rule, end: dayPart(raw.start) + timePart(raw.end) };
}

function schedulesOf(given: RawEvent, context: DateContext, zone: string) {
  const dated = (raw: RawEvent) => {
    const { day, flag } = resolveDate(dayPart(raw.start), context);
    return { times: onDay(raw, day), flags: flag && exists(day) ? [flag] : [], startGuessed: false };
  };
  if (!given.rule) return [dated(given)];
  const raw = withoutSeasonEnd({ ...given, rule: given.rule });
  const series = resolveSeries(raw, context, zone);
  if (series.kind === "list") return series.days.map((day) => dated({ ...raw, ...onDay(raw, day) }));
  const { day, recurrence, flags, startStated } = series;
  return [{ times: { ...onDay(raw, day), recurrence }, flags, startGuessed: !startStated }];
}

function stateOf({ state, title, movedFrom }: RawEvent): RawEvent["state"] {
  // With its new date, an event is no longer postponed.
  if (movedFrom && state === "postponed") return undefined;
  // A model may copy "Bal (annulé)" as the title, and give no state.
  return state ?? (MARKS_CANCELLED.test(foldText(title)) ? "cancelled" : undefined);
}

/** Whether an entry's lines say that it moved from `day`: they name that day, or give a new date and no other. */
function saysMoved(ownText: string, start: string, today: string): EventEntry["saysMovedFrom"] {
  const folded = foldText(ownText);
  if (!SAYS_MOVED.test(folded)) return undefined;
  const tokens = dateTokens(ownText);
  const [before = "", after = ""] = folded.split(SAYS_NEW_DATE);
  // "Moved to the Casino" is no new date.
  const isOnlyDate = mentionOf(dateTokens(after).slice(0, 4), start) !== undefined && !showsADate(dateTokens(before));
  return (day) => mentionOf(tokens, day) !== undefined || (isOnlyDate && day >= today);
}

/** Checks a model's records against the page. What fails a check is kept, with a flag. */
export function modelEntries(raws: RawEvent[], { reading, text, today, ageOf }: ReadPage): EventEntry[] {
  const { imageHashes, timezone, source } = reading;
  const checkLink = linkChecker(reading);
  return raws.flatMap((raw) => {
    const { evidence = "", rule: _rule, except: _except, exceptNote, movedFrom, url: link, ...fields } = raw;
    const spot = text.locate(evidence, raw.title);
    const ownText = spot ? text.textAt(spot, evidence) : "";
    const texts = spot ? spot.lines.map((line) => shortHash(text.folded[line] ?? "")) : imageHashes.map(shortHash);
    const firstSeen = ageOf(texts);
    const context: DateContext = {
      evidence,
      ownText,
      page: text,
      yearLabel: (year) => spot && text.yearLabelAt(spot.line, year),
      firstSeen,
      today,
      wasOver: !raw.rule && dayPart(raw.end ?? raw.start) < firstSeen.day,
    };
    const flags: Flag[] = [];
    const isOnImage = !spot && imageHashes.length > 0 && evidence !== "";
    if (isOnImage) flags.push({ code: "image_only", message: "The date was seen only on an image" });
    else if (!spot) flags.push({ code: "evidence_missing", message: "The quoted evidence is not in the page" });
    const url = link && checkLink(link);
    if (link && !url) {
      flags.push({
        code: "link_not_on_page",
        message: `The link ${clip(link, 200)} is not in the page, and is left out`,
      });
    }
    const showsPoster = imageHashes.length > 0 && (isOnImage || raws.length <= MOST_EVENTS_A_POSTER);
    const event = { ...fields, state: stateOf(raw), url: url || undefined, description: raw.description ?? exceptNote };
    return schedulesOf(raw, context, timezone).map((schedule) => {
      const completed = completeEvent({ ...event, ...schedule.times }, timezone, source.defaults);
      return {
        data: completed.data,
        flags: [...flags, ...schedule.flags, ...completed.flags],
        evidence,
        excerpt: spot && text.excerptAt(spot, evidence),
        images: showsPoster ? imageHashes : undefined,
        lines: texts.join(" ") || undefined,
        gap: spot?.gap,
        movedFrom,
        saysMovedFrom: saysMoved(ownText, schedule.times.start, today),
        startGuessed: schedule.startGuessed,
      };
    });
  });
}
