import type { Config, ConfigMistake } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import { type AnyNode, Document, type Element, type ParentNode } from "domhandler";

const loadEngine = () => import("css-select");

/** The outermost matches, in the order of the page. */
async function matching(selectors: string[], document: Document): Promise<Set<AnyNode>> {
  const { selectAll } = await loadEngine();
  const found = new Set<AnyNode>(selectAll<AnyNode, Element>(selectors.join(","), document.children));
  const isInside = (parent: ParentNode | null): boolean =>
    parent !== null && (found.has(parent) || isInside(parent.parent));
  return new Set([...found].filter((element) => !isInside(element.parent)));
}

export async function removeMatches(selectors: string[], document: Document): Promise<void> {
  const unwanted = await matching(selectors, document);
  for (const parent of new Set([...unwanted].map((element) => element.parent))) {
    if (parent) parent.children = parent.children.filter((child) => !unwanted.has(child));
  }
}

/** A document of the matches alone; undefined if there is none. */
export async function keepMatches(selectors: string[], document: Document): Promise<Document | undefined> {
  const wanted = await matching(selectors, document);
  return wanted.size > 0 ? new Document([...wanted]) : undefined;
}

/** Finds the selectors that cannot be compiled. */
export async function checkSources({ sources }: Config): Promise<ConfigMistake[]> {
  const mistakes: ConfigMistake[] = [];
  for (const [index, source] of sources.entries()) {
    for (const key of ["select", "ignore"] as const) {
      for (const selector of source[key] ?? []) {
        const { compile } = await loadEngine();
        try {
          compile(selector);
        } catch (error) {
          const message = `"${selector}" is not a CSS selector (${describeError(error)}); write one such as "#agenda" or ".event", in quotes`;
          mistakes.push({ path: ["sources", index, key], message });
        }
      }
    }
  }
  return mistakes;
}
