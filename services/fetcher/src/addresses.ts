/** Parameters that identify a visit or a visitor, and never a page. */
const VISIT_PARAMETER =
  /^(?:utm_\w+|mtm_\w+|pk_\w+|mc_[ce]id|[fgd]b?clid|[gw]braid|msclkid|yclid|igshi?d?|mibextid|srsltid|_ga|_gl|__?hs\w+|gad_\w+|mkt_tok|aff|affiliate|acontext|__cft__\S*|__tn__|_?(?:wp)?nonce|_?csrf\w*|phpsessid|jsessionid|sessionid|session_id|cfid|cftoken|_|cb|cachebuster|nocache)$|^sid=[0-9a-f]{26,}$/i;

/** The web address that a page's link stands for, without what changes from one visit to the next. */
export function cleanAddress(href: string, base: string): URL | undefined {
  const url = URL.parse(href.trim().replace(/^webcals?:/i, "https:"), base);
  if (!url || (url.protocol !== "https:" && url.protocol !== "http:") || url.username) return undefined;
  if (url.pathname.includes(";")) url.pathname = url.pathname.replace(/;jsessionid=[^/]*/i, "");
  if (url.search) {
    const isStable = (pair: string) => !VISIT_PARAMETER.test(pair.split("=")[0] ?? "") && !VISIT_PARAMETER.test(pair);
    url.search = url.search.slice(1).split("&").filter(isStable).join("&");
  }
  return url;
}

export function withoutFragment(url: URL): string {
  return url.origin + url.pathname + url.search;
}

export function isSameSite(a: URL, b: URL): boolean {
  return a.host.replace(/^www\./, "") === b.host.replace(/^www\./, "");
}

/** The public feeds of the calendars that a Google Calendar frame shows; none for any other address. */
export function googleCalendarFeeds(frame: URL): string[] {
  const isCalendar =
    /^(?:calendar|www)\.google\.com$/.test(frame.hostname) && /^\/calendar\/.*embed$/.test(frame.pathname);
  if (!isCalendar) return [];
  return frame.searchParams.getAll("src").flatMap((src) => {
    // The form that builds the frame writes the calendar's id in Base64.
    const id = src.includes("@") ? src : Buffer.from(src, "base64").toString();
    // Google's own calendars of holidays, birthdays and week numbers are shown beside the organiser's.
    if (!/^[!-~]+@[\w.-]+$/.test(id) || id.endsWith("@group.v.calendar.google.com")) return [];
    return `https://calendar.google.com/calendar/ical/${encodeURIComponent(id)}/public/basic.ics`;
  });
}

export function isGoogleCalendarFeed(url: URL): boolean {
  return url.hostname === "calendar.google.com" && url.pathname.startsWith("/calendar/ical/");
}

export function looksLikeCalendar(address: string): boolean {
  return /^webcal:|\.ics(?:$|[?#])|[?&](?:outlook-)?ical=1|[?&]format=ical/i.test(address);
}
