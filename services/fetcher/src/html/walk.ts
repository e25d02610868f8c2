import { type AnyNode, type Element, isTag, isText } from "domhandler";
import { DomUtils } from "htmlparser2";
import { hasDate, hasTime } from "./date-signs.ts";
import {
  dayAttribute,
  headingLevel,
  isBlock,
  isHiddenToken,
  isStruck,
  isTextless,
  panelOf,
  signatureOf,
  standsApart,
} from "./elements.ts";
import { furnitureKind, isConsentSentence } from "./furniture.ts";
import { LineBuffer, tidy } from "./line-buffer.ts";
import { type Group, groupOf, joinLines, type Line, lineOf, linesOf, type Part, type Picture } from "./parts.ts";
import { backgroundOf, IMAGE_PATH, pictureAt, pictureOfImage } from "./pictures.ts";
import { type Cell, type Overhang, rowOf } from "./tables.ts";

const MAX_HEADING_LENGTH = 250;
const MAX_CARD_LINES = 100;
const MAX_TAB_LENGTH = 60;
const DRAWN_RULE = /^[-–—_=*~.•· ]{8,}$/;
const FILE_NAME = /\.(?:jpe?g|png|webp)|_|screen ?shot|capture d|bildschirm|whatsapp/i;

/** Turns elements into lines and groups, in one pass. */
class Walk {
  hadConsentNotice = false;
  private readonly buffer = new LineBuffer();
  private parts: Part[] = [];
  /** The lines since the last block or empty line. */
  private paragraph: Line[] = [];
  private cells: Cell[] = [];
  private overhang: Overhang = new Map();
  private readonly inside = { struck: 0, form: 0, pre: 0, header: 0, footer: 0, content: 0 };
  private anchor?: { href: string; label?: string };
  /** By the id of its panel. */
  private readonly tabs = new Map<string, Element>();

  root(nodes: AnyNode[]): Group {
    for (const node of nodes) {
      this.visit(node);
      this.buffer.gap();
    }
    this.endParagraph();
    return groupOf("body", "body", this.parts);
  }

  private endLine(): boolean {
    const line = this.buffer.end();
    if (line && line.pictures.length === 0 && DRAWN_RULE.test(line.text)) this.rule();
    else if (line && !line.dated && isConsentSentence(line.text)) this.hadConsentNotice = true;
    else if (line) this.paragraph.push(line);
    return line !== undefined;
  }

  private endParagraph(): void {
    this.endLine();
    if (this.paragraph.length === 0) return;
    this.parts.push(groupOf("p", "p", this.paragraph));
    this.paragraph = [];
  }

  private rule(): void {
    this.endParagraph();
    this.parts.push(groupOf("hr", "hr", []));
  }

  private text(data: string): void {
    if (this.inside.pre === 0) {
      this.buffer.write(data, this.inside.struck > 0);
      return;
    }
    data.split("\n").forEach((line, index) => {
      if (index > 0 && !this.endLine()) this.endParagraph();
      this.buffer.write(line, this.inside.struck > 0);
    });
  }

  private visit(node: AnyNode): void {
    if (isText(node)) this.text(node.data);
    if (!isTag(node) || isTextless(node) || isHiddenToken(node)) return;
    const panel = panelOf(node);
    if (panel) this.tabs.set(panel, node);
    if (node.name === "br") {
      if (!this.endLine()) this.endParagraph();
    } else if (node.name === "hr") this.rule();
    else if (node.name === "img") this.image(node);
    else if (node.name === "svg") this.drawing(node);
    else if (isBlock(node, this.inside.form > 0)) this.block(node);
    else this.inline(node);
  }

  /** A page's footer shows partners and labels; that of an entry may show anything. */
  private picture(picture: Picture | undefined): void {
    if (picture && (picture.named || this.inside.footer === 0 || this.inside.content > 0)) this.buffer.picture(picture);
  }

  private drawing(shape: Element, inText = false): void {
    if (shape.name === "image") this.picture(pictureAt(shape.attribs.href ?? shape.attribs["xlink:href"]));
    const isWriting = inText || shape.name === "text";
    for (const child of shape.children) {
      if (isTag(child)) this.drawing(child, isWriting);
      else if (isWriting && isText(child)) this.buffer.write(` ${child.data} `);
    }
  }

  /** Tabs stand in a row above their panels, so each panel is given its own tab's title. */
  private tabTitle({ attribs }: Element): Line | undefined {
    const id = this.tabs.size > 0 && attribs.id;
    const tab = id && this.tabs.get(id);
    if (!tab) return undefined;
    this.tabs.delete(id);
    const title = tidy(DomUtils.textContent(tab)).trim();
    return title === "" || title.length > MAX_TAB_LENGTH ? undefined : lineOf(title, [], [], 2);
  }

  private image(image: Element): void {
    this.picture(pictureOfImage(image, this.anchor?.href));
    const alt = image.attribs.alt?.trim();
    if (!alt || FILE_NAME.test(alt)) return;
    if (hasDate(alt)) this.buffer.write(` (image: ${alt}) `);
    else if (this.anchor) this.anchor.label ??= alt;
  }

  private contents(element: Element): string | undefined {
    const { name, attribs } = element;
    const outer = this.anchor;
    const href = name === "a" ? attribs.href : undefined;
    if (href) this.anchor = { href, label: attribs["aria-label"] ?? attribs.title };
    this.picture(href && IMAGE_PATH.test(href) ? pictureAt(href) : backgroundOf(element));
    const struck = isStruck(element) ? 1 : 0;
    this.inside.struck += struck;
    for (const child of element.children) this.visit(child);
    this.inside.struck -= struck;
    const label = this.anchor?.label;
    this.anchor = outer;
    return label && tidy(label).trim();
  }

  private inline(element: Element): void {
    const { buffer } = this;
    // A link that was never closed ends where the next begins.
    if (standsApart(element) || (this.anchor && element.name === "a")) buffer.gap();
    const [start, serial] = [buffer.length, buffer.serial];
    const label = this.contents(element);
    const { href, datetime } = element.attribs;
    if (element.name === "a" && href) buffer.link(href, serial === buffer.serial ? start : 0, label);
    if (element.name === "time" && datetime) this.spellOut(element, datetime);
  }

  /** "Tomorrow", or a bare day in a grid, has its date in an attribute. */
  private spellOut(time: Element, datetime: string): void {
    const day = /^\d{4}-\d\d-\d\d/.exec(datetime)?.[0];
    if (!day) return;
    const [only, ...others] = time.children;
    const shown = only && isText(only) ? only.data : "";
    const isPlain = others.length === 0 && (!only || isText(only));
    if (!isPlain || hasTime(shown)) this.buffer.day ??= day;
    else if (!hasDate(shown)) this.buffer.write(` (${day}) `);
  }

  private count({ name }: Element, step: number): void {
    if (name === "form" || name === "pre" || name === "header" || name === "footer") this.inside[name] += step;
    else if (name === "article" || name === "main" || name === "li") this.inside.content += step;
  }

  private block(element: Element): void {
    const { name } = element;
    this.endParagraph();
    const { parts, cells, overhang } = this;
    this.parts = [];
    const tabTitle = this.tabTitle(element);
    if (name === "tr" || name === "table") this.cells = [];
    if (name === "table") this.overhang = new Map();
    this.count(element, 1);
    const label = this.contents(element);
    this.count(element, -1);
    this.endParagraph();
    let children = name === "tr" ? [...this.parts, ...rowOf(this.cells, this.overhang)] : this.parts;
    this.parts = parts;
    this.cells = cells;
    this.overhang = overhang;

    const isCell =
      (name === "td" || name === "th") && element.parent && isTag(element.parent) && element.parent.name === "tr";
    if (children.length === 0 && !isCell) return;
    if (tabTitle && children.some(({ size }) => size > 0)) children = [tabTitle, ...children];
    const level = headingLevel(element);
    if (level > 0) children = asHeading(children, level);
    const group = groupOf(name, signatureOf(element), children);
    if (name === "a" && element.attribs.href && !this.anchor) linkWhole(group, element.attribs.href, label);
    const day = group.dated || group.lineCount > MAX_CARD_LINES ? undefined : dayAttribute(element);
    if (day) for (const line of linesOf(group)) line.day ??= day;
    const { form, header, footer, content } = this.inside;
    const furniture = furnitureKind(element, group, {
      inForm: form > 0,
      inMargin: header + footer > 0 && content === 0,
    });
    if (isCell) cells.push({ element, content: furniture ? groupOf(name, name, []) : group });
    else if (!furniture) parts.push(name === "noscript" ? withoutNagging(group) : group);
    this.hadConsentNotice ||= furniture === "consent";
  }
}

/** A heading that was never closed holds much more than its title. */
function asHeading(children: Part[], level: number): Part[] {
  const size = children.reduce((sum, child) => sum + child.size, 0);
  if (size === 0 || size > MAX_HEADING_LENGTH || children.some(({ headed }) => headed)) return children;
  const lines = children.flatMap((child) => linesOf(child));
  return [joinLines(lines, " ", level)];
}

/** A link around a whole card goes on the card's title. */
function linkWhole(card: Group, href: string, label: string | undefined): void {
  if (card.lineCount > MAX_CARD_LINES) return;
  const lines = linesOf(card);
  const title =
    lines.find((line) => line.level > 0) ??
    lines.find((line) => line.worded && !line.dated && !hasTime(line.text)) ??
    lines[0];
  if (!title || title.links.length > 0) return;
  title.links.push({ href, start: 0, end: title.size, label });
  card.linkedSize = card.size;
}

/** What is offered to readers without scripts is kept, but not the request to turn them on. */
function withoutNagging(group: Group): Group {
  const nags =
    !group.dated && group.lineCount <= MAX_CARD_LINES && linesOf(group).some((line) => /javascript/i.test(line.text));
  return nags ? groupOf("p", "p", []) : group;
}

export function walk(nodes: AnyNode[]): { root: Group; hadConsentNotice: boolean } {
  const walker = new Walk();
  return { root: walker.root(nodes), hadConsentNotice: walker.hadConsentNotice };
}
