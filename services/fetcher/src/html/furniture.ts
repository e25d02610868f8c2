// What surrounds a page's content. Each rule needs the markup and the text to agree, since a class name alone
// may sit on a wrapper around the whole page.
import type { Element } from "domhandler";
import { hasTime } from "./date-signs.ts";
import { type Group, isTimedEntry, linesOf } from "./parts.ts";

const MENU_NAME = /(?:^|[\s_-])(?:nav|navbar|navigation|menu|submenu|breadcrumbs?)(?:$|[\s_-])/i;
/** A "social" is also an evening of dancing. */
const SHARING_NAME = /(?:^|[\s_-])(?:share|sharing|social(?!.danc))(?:$|[\s_-])/i;
/** Tabs are styled as menus, but name the day or the town of what lies under them. */
const TABS_NAME = /(?:^|[\s_-])(?:tabs?|pills)(?:$|[\s_-])/i;
/** A blog gives each post a class for each of its subjects. */
const POST_NAME = /(?:^|\s)(?:tag|category)-/;
const BANNER_NAME = /cookie[\w-]{0,3}(?:banner|notice|consent|dialog|declaration|law)/i;
const CONSENT_NAME =
  /cookie|consent|gdpr|rgpd|dsgvo|cmplz|onetrust|didomi|tarteaucitron|axeptio|borlabs|usercentrics|klaro|iubenda|(?:^|\s)(?:cky|cli|cc|cmp)-/i;
const CONSENT_TOPIC = /cookie|consent|privacy|confidentialité|datenschutz|traceurs|témoins/i;
const CONSENT_VERB =
  /accept|akzept|accett|acept|agree|allow|consent|zustimm|einverst|einwillig|ablehn|refus|reject|\bok\b|got it|\buses?\b|utilis|utiliz|verwend|nutz|settings|einstellung|paramètr|préférences|preferences|necessary/i;
const CONSENT_SENTENCE =
  /\b(?:we|site|website|nous|wir|webseite|seite|sito|sitio)\b.{0,40}\b(?:uses?|utilis\w+|utiliz\w+|verwende\w|(?:be)?nutz\w+|setz\w+)\b.{0,30}\bcookies\b/i;
/** Fields that trap robots are named anew for each visit. */
const TRAP_NAME = /honeypot|gform_validation_container|akismet-fields/i;
const MAX_NOTICE_LENGTH = 1000;
const MAX_ENTRY_LINES = 10;
const MAX_NOTICE_LINES = 1000;

export function isConsentSentence(text: string): boolean {
  return text.length < MAX_NOTICE_LENGTH && /cookies/i.test(text) && CONSENT_SENTENCE.test(text) && !hasTime(text);
}

export interface Surroundings {
  inForm: boolean;
  /** In the header or the footer of the page, and not those of an entry. */
  inMargin: boolean;
}

export type Furniture = "consent" | "other";

function isMenuOrField({ name, attribs }: Element, names: string, group: Group, around: Surroundings): boolean {
  if (name === "select" || (name === "label" && around.inForm)) return true;
  if (group.size < 200 && TRAP_NAME.test(names)) return true;
  if (group.linkedSize <= 0.6 * group.size || attribs.role === "tablist" || TABS_NAME.test(names)) return false;
  if (name === "nav" || attribs.role === "navigation" || MENU_NAME.test(names)) return true;
  if (!group.headed && SHARING_NAME.test(names)) return true;
  return around.inMargin && group.lineCount > 2 && group.linkedSize > 0.9 * group.size;
}

function isConsentNotice({ attribs }: Element, names: string, group: Group): boolean {
  if (group.size === 0 || group.lineCount > MAX_NOTICE_LINES) return false;
  const isNamed = CONSENT_NAME.test(names) ? !POST_NAME.test(names) : attribs.role?.endsWith("dialog");
  if (!isNamed) return false;
  const lines = linesOf(group);
  const onTopic = new Set(lines.filter((line) => CONSENT_TOPIC.test(line.text)));
  // A banner may say when it was last updated, and a long one how long cookies last. Any other date is an event's.
  const whens = lines.filter((line) => line.dated || (lines.length <= MAX_ENTRY_LINES && hasTime(line.text)));
  if (whens.length > 0 && !(BANNER_NAME.test(names) && whens.every((line) => onTopic.has(line)))) return false;
  // A wrapper holds other things than the notice: most of its text never mentions the subject.
  const topicSize = [...onTopic].reduce((sum, line) => sum + line.size, 0);
  return topicSize > 0.25 * group.size && lines.some((line) => CONSENT_VERB.test(line.text));
}

export function furnitureKind(element: Element, group: Group, around: Surroundings): Furniture | undefined {
  const { name, attribs } = element;
  if (name === "body" || name === "html" || name === "main") return undefined;
  const names = attribs.id ? `${attribs.id} ${attribs.class ?? ""}` : (attribs.class ?? "");
  if (group.dated && !BANNER_NAME.test(names)) return undefined;
  if (!group.dated && isMenuOrField(element, names, group, around)) {
    if (group.lineCount > MAX_NOTICE_LINES || !linesOf(group).some(isTimedEntry)) return "other";
  }
  return isConsentNotice(element, names, group) ? "consent" : undefined;
}

/** The year of a copyright line changes on its own, and is no event's year. */
export function withoutCopyrightYear(text: string): string {
  if (!text.includes("©") && !text.includes("opyright")) return text;
  return text.replace(/(©|copyright)\s?(?:(?:19|20)\d\d\s?[-–]\s?)?20\d\d\b/gi, "$1");
}
