import { cleanAddress, googleCalendarFeeds, withoutFragment } from "../addresses.ts";

/** Players, maps, forms and trackers. */
const NO_EVENTS =
  /youtu\.?be|vimeo|dailymotion|spotify|soundcloud|bandcamp|mixcloud|deezer|[./]maps?\b|openstreetmap|googletagmanager|doubleclick|captcha|instagram|twitter|\/plugins\/(?:like|share)|\/forms?\/|newsletter|\.(?:svg|swf|mp[34])\b/i;
const LISTS_EVENTS = /calend|kalend|agenda|event|evenement|termin|planning|schedule|programm|spreadsheets\/.*pub/i;

/**
 * Which of a page's frames to read as pages of their own. A calendar or a PDF always is. Any other is read only when
 * the page gives no date itself, since most are widgets that would be reported unreachable for ever.
 */
export function framesToRead(frames: string[], base: string, page: { isBare: boolean; isDated: boolean }) {
  const [next, notes] = [new Set<string>(), new Set<string>()];
  for (const frame of frames) {
    const url = cleanAddress(frame, base);
    if (!url) continue;
    const [address, calendars] = [withoutFragment(url), googleCalendarFeeds(url)];
    for (const calendar of calendars) next.add(calendar);
    if (calendars.length > 0 || NO_EVENTS.test(address)) continue;
    const listsEvents = LISTS_EVENTS.test(url.host + url.pathname);
    if (/\.pdf$/i.test(url.pathname) || (!page.isDated && (page.isBare || listsEvents))) next.add(address);
    else if (listsEvents || !page.isDated) {
      notes.add(
        `a frame from ${url.host} was not read; if it shows events, add "${url.origin}${url.pathname}*" to follow`,
      );
    }
  }
  return { next: [...next], notes: [...notes].slice(0, 3) };
}
