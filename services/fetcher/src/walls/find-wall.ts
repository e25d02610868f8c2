// A wall is a page that answers 200 in place of the content. Its words alone prove little, since an event may be
// called "Access Denied": each rule also asks that the page hold little else.
import { hasDate } from "../html/date-signs.ts";
import type { Survey } from "../html/survey.ts";
import { BOT_WALL, CHALLENGE_CODE } from "./challenge.ts";

export interface Seen {
  html: string;
  survey: Survey;
  /** The page's text, without menus and cookie notices. */
  text: string;
  hadConsentNotice: boolean;
  showsImages: boolean;
  /** It has events in its markup, or a frame or links that will be read. */
  leadsOn: boolean;
  rendered: boolean;
}

const CONSENT_WALL = "the page shows only a cookie notice; try render: true, or use the site's calendar or feed";

const SHORT_PAGE = 2500;
const TINY_PAGE = 500;
const BARE_PAGE = 120;

const anyOf = (...phrases: string[]) => new RegExp(phrases.join("|"), "i");
const wholly = (...phrases: string[]) => new RegExp(`^(?:${phrases.join("|")})[.!…\\s]*$`, "i");

const CHALLENGE_TITLE = wholly(
  "just a moment|one moment,? please|un instant|einen moment|attention required|access denied|accès refusé",
  "(?:403 )?forbidden|request rejected|pardon our interruption|(?:human|bot) verification|security check",
  "robot challenge screen|vercel security checkpoint|ddos-guard|client challenge|are you a (?:robot|human)\\??|captcha",
);
const CHALLENGE_TEXT = anyOf(
  "checking (?:your browser|(?:if )?the site connection)|(?:verify|verifying|confirm|prove)(?: that)? you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)",
  "making sure you're not a bot|enable javascript and cookies to continue|your request is being verified",
  "complete the security check|unusual traffic from your|incapsula incident|you have been blocked|requested url was rejected",
  "vérifi\\S+ (?:de votre navigateur|que vous (?:êtes (?:un )?humain|n'êtes pas un robot))|dass sie (?:ein mensch|kein roboter) sind",
);
const NOT_FOUND_PHRASE = [
  "(?:(?:the|this|that) )?(?:requested )?(?:page|file|url|post|event|site)(?: you (?:are|were|'re) looking for| you requested)? (?:was |is )?(?:not found|(?:can't|cannot|could not|couldn't) be found|(?:does not|doesn't|no longer) exists?|(?:isn't|is not|no longer) available)",
  "(?:we )?(?:can't|couldn't|could not|cannot) find (?:that|this|the) page.{0,30}",
  "(?:cette |la )?page(?: demandée| que vous (?:re)?cherchez)? (?:est )?(?:introuvable|non trouvée|inexistante|n'existe (?:pas|plus)|n'a pas été trouvée|ne peut (?:pas )?être trouvée)",
  "(?:diese |die )?(?:angeforderte |gesuchte )?seite (?:wurde |konnte )?(?:leider )?(?:nicht gefunden(?: werden)?|existiert nicht(?: mehr)?)",
  "pagina non trovata|página no encontrada|página não encontrada|pagina niet gevonden|not found",
].join("|");
const ERROR_404 = "(?:(?:error|erreur|fehler|errore|http) )?404(?: error)?";
const NOT_FOUND = wholly(
  `${ERROR_404}`,
  `(?:(?:oops|oups|ups|sorry|désolé)\\W{1,4})?(?:${ERROR_404}\\W{1,4})?(?:${NOT_FOUND_PHRASE})(?:\\W{1,4}404\\)?)?`,
);
const CLOSED_TEXT = anyOf(
  "(?:account|site|website|hosting|domain|store) (?:has been |is |was )?(?:temporarily |currently )?(?:suspended|deactivated|disabled|expired|parked)",
  "(?:domain|website)(?: name)? (?:has expired|(?:is|may be) for sale)|buy this domain|website expired|domain isn't connected",
  "(?:site|compte|hébergement|domaine) (?:web )?(?:a été |est )?(?:suspendu|désactivé|expiré|à vendre|en vente)",
  "(?:domain|webseite|website|account) (?:wurde |ist )?(?:gesperrt|deaktiviert|geparkt|steht zum verkauf)",
  "welcome to nginx|apache2? \\w+ default page|default web ?site page|future home of something|hier entsteht eine neue",
);
const DOWN_TEXT = anyOf(
  "error establishing a database connection|critical error on (?:this|your) website|fatal error: |bandwidth limit exceeded",
  "erreur (?:lors )?de (?:la )?connexion à la base de données|erreur critique sur (?:ce|votre) site",
  "unavailable for scheduled maintenance|(?:down for|under(?:going)?) maintenance|maintenance mode|service (?:temporarily )?unavailable",
  "site (?:web )?(?:est )?(?:actuellement )?en (?:cours de )?(?:maintenance|construction)|(?:site|website) (?:is )?under construction|wartungsmodus|wartungsarbeiten",
);
const CONSENT_TITLE = anyOf("^before you continue|^avant (?:de continuer|d'accéder)|^bevor sie (?:zu|fortfahren)");
const CONSENT_WORDS = /cookie|consent|privacy|confidentialité|datenschutz|accept|akzept|refus|reject|ablehn/i;
const NEEDS_SCRIPTS = anyOf(
  "(?:enable|turn on|activate|requires?|needs?|without|active[rz]|nécessite|aktivieren sie) (?:le )?javascript",
  "javascript (?:is |est |ist )?(?:required|disabled|must be|requis|désactivé|aktivieren|deaktiviert|enabled)",
);
const LOADING =
  /^\W*(?:loading|chargement|wird geladen|lädt|laden|please wait|veuillez patienter|redirecting)\b.{0,30}$/im;
const SAYS_NOTHING_IS_ON = /\b(?:no (?:upcoming )?events?|nothing|aucune?|pas d|rien|keine|nessun|no hay)/i;

/** Why this is not the page that was asked for, with what to try. */
export function findWall(seen: Seen): string | undefined {
  const { survey, html } = seen;
  const text = seen.text
    .slice(0, 20_000)
    .replace(/\]\([^\s)]{0,300}\)/g, "")
    .replace(/[[\]]/g, "")
    .replaceAll("’", "'");
  const titles = survey.title
    .slice(0, 300)
    .replaceAll("’", "'")
    .split(/\s[|–—·•»:-]+\s/)
    .map((part) => part.trim());
  const headings = [...text.matchAll(/^#{1,2} (.*)/gm)].map(([, heading = ""]) => heading);
  const dated = hasDate(text);
  const isShort = text.length < SHORT_PAGE;
  const isSparse = isShort && !dated && !seen.leadsOn;
  const isTiny = isSparse && text.length < TINY_PAGE;
  const names = [...titles, ...headings.slice(0, 3)];
  const opening = `${titles.join("\n")}\n${text.slice(0, TINY_PAGE)}`;

  // A challenge may print the time of day, so two signs outweigh a date.
  const [titled, worded] = [names.some((name) => CHALLENGE_TITLE.test(name)), CHALLENGE_TEXT.test(opening)];
  const coded = (isTiny || titled || worded) && CHALLENGE_CODE.test(html);
  if (coded || (isShort && titled && worded) || (isTiny && !seen.showsImages && (titled || worded))) return BOT_WALL;

  // A not-found page keeps the site's sidebar, dates and all. A club may be named 404, but not on both counts.
  const inTitle = titles.some((title) => NOT_FOUND.test(title) && (titles.length === 1 || title !== "404" || !dated));
  const inHeading = headings.slice(0, 3).some((heading) => NOT_FOUND.test(heading));
  const inText = isTiny && text.split(/\n|(?<=[.!]) /).some((line) => NOT_FOUND.test(line));
  const isWorded = names.some((name) => name !== "404" && NOT_FOUND.test(name));
  if (
    /(?:^|\s)error-?404(?:$|\s)/.test(survey.bodyClass) ||
    inText ||
    ((inTitle || inHeading) && (!dated || (inTitle && isWorded)))
  ) {
    return 'the site answers with its "page not found"; look for the page\'s new address';
  }
  if (isSparse && CLOSED_TEXT.test(opening)) {
    return "the site is suspended, expired or parked; ask its owner, or look for its new address";
  }
  if (isShort && !seen.leadsOn && DOWN_TEXT.test(dated ? titles.join("\n") : opening)) {
    return "the site shows an error or a maintenance notice; the next run tries again";
  }
  if (isSparse && names.some((name) => CONSENT_TITLE.test(name))) return CONSENT_WALL;
  if (!isTiny || SAYS_NOTHING_IS_ON.test(text)) return undefined;
  if (survey.hasPasswordField && !seen.showsImages)
    return "the page asks for a login; use a public page, calendar or feed";
  if (seen.showsImages && !survey.hasEmptyMount) return undefined;

  const prose = text.split("\n").filter((line) => !line.startsWith("#"));
  const lengthOf = (lines: string[]) => lines.join("").length;
  const isShell =
    survey.hasScripts &&
    (survey.hasEmptyMount ||
      LOADING.test(text) ||
      NEEDS_SCRIPTS.test(text) ||
      (text.length < BARE_PAGE && NEEDS_SCRIPTS.test(html)));
  if (!isShell && seen.hadConsentNotice && lengthOf(prose.filter((line) => !CONSENT_WORDS.test(line))) < 20)
    return CONSENT_WALL;
  if (!isShell && !(survey.hasScripts && lengthOf(prose) === 0)) return undefined;
  return seen.rendered
    ? "the page stays empty even after its scripts have run; use the site's calendar or feed"
    : "the page is an empty shell that scripts fill in; set render: true on this source";
}
