import { addTo } from "@vigie/contracts";
import { type Element, isTag } from "domhandler";
import { DomUtils } from "htmlparser2";
import type { Node } from "./json-values.ts";

/** A microdata item in the shape of JSON-LD, every property a list. */
export function microdataItem(scope: Element): Node {
  const properties = new Map<string, unknown[]>();
  const waiting = scope.children.filter(isTag).reverse();
  for (let element = waiting.pop(); element; element = waiting.pop()) {
    const isItem = "itemscope" in element.attribs;
    // An item inside another, but not one of its properties, is still an item of the page.
    const names = element.attribs.itemprop?.trim().split(/\s+/) ?? (isItem ? ["@graph"] : []);
    const value = names.length > 0 && (isItem ? microdataItem(element) : propertyValue(element, names));
    for (const name of names) addTo(properties, name, value);
    if (!isItem) for (const child of element.children.filter(isTag).reverse()) waiting.push(child);
  }
  return { ...Object.fromEntries(properties), "@type": scope.attribs.itemtype?.trim().split(/\s+/) };
}

function propertyValue(element: Element, names: string[]): string {
  const { content, datetime, href, value } = element.attribs;
  // The standard gives a link's address for any property, but on a name the author means its text.
  const link = names.includes("name") || names.includes("location") ? undefined : href;
  return content ?? datetime ?? link ?? value ?? DomUtils.textContent(element);
}
