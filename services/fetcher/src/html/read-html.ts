import { cleanAddress, looksLikeCalendar } from "../addresses.ts";
import { linksToFollow } from "../follow.ts";
import { markupText, readMarkup } from "../markup/read-markup.ts";
import { type Reading, type ReadSettings, readingOf } from "../reading.ts";
import { Unreachable } from "../unreachable.ts";
import { findWall } from "../walls/find-wall.ts";
import { blocksOf } from "./blocks.ts";
import { framesToRead } from "./frames.ts";
import { parseMarkup } from "./parse.ts";
import { pictureAt } from "./pictures.ts";
import { posterCandidates } from "./posters.ts";
import { keepMatches, removeMatches } from "./selectors.ts";
import { type Survey, styledPicture, survey } from "./survey.ts";
import { unsaidEvents } from "./unsaid-events.ts";
import { walk } from "./walk.ts";
import { writeText } from "./write-text.ts";

/** Below this, a page has next to nothing of its own. */
const BARE_LENGTH = 200;
const MAX_FEEDS = 10;

/** A page that only sends its reader on, by `<meta http-equiv="refresh">`. */
export interface Forward {
  forwardsTo: URL;
}

function markupOf(page: Survey, selected: Survey, url: string, { markup, zone }: ReadSettings) {
  if (markup === "ignore") return { events: [], kinds: [], notes: [], unreadable: [] };
  // What `select` leaves out must not come back through the markup, unless the markup is all that is read.
  return readMarkup(markup === "only" ? page : selected, { url, zone });
}

function feedsOf(hrefs: string[], base: string): string[] {
  return [...new Set(hrefs.flatMap((href) => cleanAddress(href, base)?.href ?? []))].slice(0, MAX_FEEDS);
}

/** `reached` is where the redirects ended. Throws `Unreachable` for a wall. */
export async function readHtml(
  html: string,
  reached: URL,
  settings: ReadSettings,
  rendered = false,
): Promise<Reading | Forward> {
  const { select, ignore, follow, maxImages } = settings;
  const document = parseMarkup(html);
  if (ignore?.length) await removeMatches(ignore, document);
  const page = survey(document.children);
  const base = (page.base && cleanAddress(page.base, reached.href)?.href) || reached.href;
  const selected = select?.length ? await keepMatches(select, document) : undefined;
  const content = selected ? survey(selected.children) : page;

  const { root, hadConsentNotice } = walk((selected ?? document).children);
  const blocks = blocksOf(root);
  const text = writeText(blocks, { url: new URL(settings.url), base });
  const isBare = root.size < BARE_LENGTH && !root.dated;
  const markup = markupOf(page, content, base, settings);
  const standIn = (isBare ? undefined : pictureAt(page.sharedImage)) ?? (root.dated ? undefined : styledPicture(page));
  const { posters, notes: posterNotes } = posterCandidates(blocks, selected ? undefined : standIn, base, maxImages);
  const frames = framesToRead(content.frames, base, {
    isBare,
    isDated: root.dated,
  });
  const followed = follow ? linksToFollow([...page.links, ...page.frames], base, follow, reached) : [];
  const next = [...frames.next, ...followed];

  const forwardsTo = page.refresh && !root.dated && cleanAddress(page.refresh, base);
  const leadsOn = markup.events.length > 0 || next.length > 0;
  const forwards = forwardsTo && forwardsTo.href !== reached.href;
  const seen = { html, survey: page, blocks, hadConsentNotice, selected: selected !== undefined, rendered };
  const { wall, wallUnlessPoster, isMute, awaitsScripts } = findWall({
    ...seen,
    isListOfEvents: settings.isEntry && settings.wantsEvents,
    leadsOn: leadsOn || Boolean(forwards),
  });
  if (wall) throw new Unreachable(wall);
  if (forwards) return { forwardsTo };
  // A detail page is seldom built like the list that the selector was written for, and is then read whole.
  if (select?.length && !selected && settings.isEntry) {
    throw new Unreachable(
      `select matches nothing (${select.join(", ")}); the page has changed, so choose another selector`,
    );
  }

  const notes = [...markup.notes, ...frames.notes.filter(() => followed.length === 0)];
  if (follow && settings.isEntry && followed.length === 0) notes.push(`no link matches follow (${follow.join(", ")})`);
  if (awaitsScripts && settings.wantsEvents)
    notes.push("the page gives no date, and scripts may fill in its list; try render: true");
  const leads = {
    next,
    feeds: feedsOf([...page.feeds, ...page.links.filter(looksLikeCalendar)], base),
    markup: { kinds: markup.kinds, events: markup.events.length },
  };
  if (settings.markup === "only") {
    if (markup.events.length === 0 && markup.notes.length > 0) {
      throw new Unreachable(`no event of the page's markup could be read (${markup.notes[0]}); remove markup: only`);
    }
    // A list may leave the markup to the pages that it links to.
    if (!leadsOn)
      throw new Unreachable("the page has no event in its markup; remove markup: only, so that a model reads it");
    return readingOf("page", { ...leads, events: markup.events, unreadable: markup.unreadable, notes });
  }
  return readingOf("page", {
    ...leads,
    text: [text, markupText(unsaidEvents(markup.events, text), text)].filter(Boolean).join("\n\n"),
    posters: maxImages > 0 ? posters : [],
    needsPoster: isMute,
    wallUnlessPoster,
    notes: [...notes, ...posterNotes],
  });
}
