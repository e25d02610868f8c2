// What surrounds a page's content. Each rule needs the markup and the text to agree, since a class name alone
// may sit on a wrapper around the whole page.
import type { Element } from "domhandler";
import { type Group, linesOf } from "./parts.ts";

const MENU_NAME = /(?:^|[\s_-])(?:nav|navbar|navigation|menu|submenu|breadcrumbs?|share|sharing|social)(?:$|[\s_-])/i;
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
const MAX_NOTICE_LINES = 1000;

export const isConsentSentence = (text: string) => text.length < MAX_NOTICE_LENGTH && CONSENT_SENTENCE.test(text);

export interface Surroundings {
  inForm: boolean;
  /** In the header or the footer of the page, and not those of an entry. */
  inMargin: boolean;
}

export type Furniture = "consent" | "other";

export function furnitureKind(
  element: Element,
  group: Group,
  { inForm, inMargin }: Surroundings,
): Furniture | undefined {
  const { name, attribs } = element;
  if (group.dated || name === "body" || name === "html" || name === "main") return undefined;
  if (name === "select" || (name === "label" && inForm)) return "other";
  const names = `${attribs.id ?? ""} ${attribs.class ?? ""}`;
  const isLinkList = group.linkedSize > 0.6 * group.size;
  if (isLinkList && (name === "nav" || attribs.role === "navigation" || MENU_NAME.test(names))) return "other";
  if (inMargin && group.lineCount > 2 && group.linkedSize > 0.9 * group.size) return "other";
  if (TRAP_NAME.test(names) && group.size < 200) return "other";
  if (group.size === 0 || group.lineCount > MAX_NOTICE_LINES) return undefined;
  if (!CONSENT_NAME.test(names) && !attribs.role?.endsWith("dialog")) return undefined;
  const lines = linesOf(group);
  const text = lines.map((line) => line.text).join(" ");
  // A wrapper holds other things than the notice: most of its text never mentions the subject.
  const onTopic = lines.reduce((sum, line) => sum + (CONSENT_TOPIC.test(line.text) ? line.size : 0), 0);
  return onTopic > 0.25 * group.size && CONSENT_VERB.test(text) ? "consent" : undefined;
}

/** The year of a copyright line changes on its own, and is no event's year. */
export function withoutCopyrightYear(text: string): string {
  if (!text.includes("©") && !text.includes("opyright")) return text;
  return text.replace(/(©|copyright)\s?(?:(?:19|20)\d\d\s?[-–]\s?)?20\d\d\b/gi, "$1");
}
