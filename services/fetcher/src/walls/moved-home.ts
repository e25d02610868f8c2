import { isSameSite } from "../addresses.ts";

const HOME_PATH =
  /^\/(?:[a-z]{2}(?:[-_][a-z]{2})?(?:\/|$))?(?:(?:index|default|home|accueil|start|startseite)(?:\.\w+|\/)?)?$/i;
/** Parameters that choose a language or mark a visit leave a home page what it is. */
const NAMES_A_PAGE = /[?&](?!(?:lang|l|hl|locale|utm_\w+|ref|from|fbclid|i)=)\w/i;

const isHome = (url: URL) => HOME_PATH.test(url.pathname) && !NAMES_A_PAGE.test(url.search);

/** A redirect to an anchor is a site that now fits on one page, and one to another site is a move. */
export function movedToHome(asked: URL, reached: URL): boolean {
  return (
    isSameSite(asked, reached) &&
    !isHome(asked) &&
    isHome(reached) &&
    (reached.hash === "" || reached.hash === asked.hash)
  );
}
