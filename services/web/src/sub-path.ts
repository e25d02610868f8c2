/** An address with no final slash, and its path. */
export function siteRoot(address: string): { root: string; base: string } {
  const { origin, pathname } = new URL(address);
  const base = pathname
    .split("/")
    .map((segment) => segment && `/${segment}`)
    .join("");
  return { root: origin + base, base };
}

export const sectionOf = (path: string) => path.split("/")[1] ?? "";

/**
 * The route that a request asks for, whether or not a proxy took the sub-path off. `sections` are the routes' first
 * segments: under `/agenda`, they tell the agenda page, already stripped, from a prefix that is still there.
 */
export function routePath(path: string, base: string, sections: ReadonlySet<string>): string {
  if (path === base) return sections.has(sectionOf(path)) ? path : "/";
  const rest = path.slice(base.length);
  return path.startsWith(`${base}/`) && sections.has(sectionOf(rest)) ? rest : path;
}
